// Requests to the server. Each carries the token of the page's own address.

const token = new URLSearchParams(location.search).get("token");

const address = (path, parameters) => `${path}?${new URLSearchParams({ ...parameters, token })}`;

async function send(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. Run “curate browse” again, and open its address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const get = (path, parameters) => send(address(`api/${path}`, parameters));

export const post = (path, body = {}) =>
  send(address(`api/${path}`), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export const pictureAddress = (id, kind) => address(`pictures/${id}/${kind}`);
