"""`review push` of 2,000 faces, against uploading the same pictures and nothing else."""

import os

import curate
from benchmarks.common import arguments, scratch, table, timed
from benchmarks.labelled import workspace_of
from labelstudio.client import connect
from labelstudio.projects import create_project
from labelstudio.push import upload

_FACES = 2000


def upload_alone(url, token, jpegs):
    with connect(url, token) as connection:
        project = create_project(connection, "nobody", "upload", "grid")
        for start in range(0, len(jpegs), 100):
            upload(connection, project, {f"{n}.jpg": jpegs[n] for n in range(start, start + 100)})


def main():
    options = arguments(__doc__, "fairface", "work")
    source = workspace_of("fairface", options.fairface, options.work)
    with scratch() as folder, curate.serve(curate.Workspace(folder / "server"), port=0) as serving:
        workspace = curate.Workspace(folder / "copy")
        with workspace.writing() as db:
            source.db.backup(db)
        token = serving.server.login.token
        os.environ.update(LABEL_STUDIO_URL=serving.url, LABEL_STUDIO_API_KEY=token)
        jpegs = [
            row[0]
            for row in db.execute(
                "SELECT jpeg FROM thumbnails JOIN faces USING (image_id) LIMIT ?", (_FACES,)
            )
        ]
        alone = timed(upload_alone, serving.url, token, jpegs)
        pushes = {
            form: timed(lambda n, f: curate.push(workspace, n, limit=_FACES, form=f), name, form)
            for name, form in (("thick_eyebrows", "grid"), ("narrow_eyes", "face"))
        }
    rows = {"Uploading alone": alone} | {
        f"`push --form {form}`": seconds for form, seconds in pushes.items()
    }
    table(
        ("2,000 faces", "Seconds", "Times the upload"),
        ((k, f"{s:.1f}", f"{s / alone:.2f}") for k, s in rows.items()),
    )


if __name__ == "__main__":
    main()
