// The tabs. To add a list, add an entry here and a case to `Listing._in_view` on the server, and
// name the view in the `data-views` of each part of index.html that it should show.
//
//   noun       What a list counts. A view without one draws itself, and takes its own keys.
//   show       The kind of picture that it starts with.
//   decisions  Its keys, in place of Y, N, U, K and E.
//   hint       The line above the tiles.
//   empty      A title and a text for when it has nothing. Commands are in backticks.
//   waits      Whether its number stands out, since the pictures wait for the user.

import { spaced } from "./dom.js";

export const VIEWS = {
  faces: { title: "Faces", noun: "picture" },
  teach: { title: "Teach" },
  duplicates: {
    title: "Duplicates",
    noun: "group",
    show: "whole",
    hint: () =>
      "Each kept picture, then its copies. Press Keep on one that is not a copy. Exclude sets a whole group aside.",
    empty: () => ["No duplicates", "No kept picture has a copy in the corpus."],
  },
  errors: {
    title: "Likely errors",
    noun: "likely error",
    hint: ({ attribute }) =>
      `Labels of “${spaced(attribute)}” that its model strongly contradicts, the worst first. Correct or confirm each with Yes or No. A confirmed label is not raised again.`,
    empty: ({ trained }) =>
      trained
        ? ["No likely errors", "The models strongly contradict no label that is not confirmed."]
        : [
            "No models yet",
            "Run `curate train-attributes` to find the labels that are likely to be wrong.",
          ],
  },
  held: {
    title: "Held",
    noun: "face",
    show: "face",
    decisions: { k: "keep", e: "exclude" },
    waits: true,
    hint: () =>
      "These may show a child, or no living person. The oldest-looking come first. Keep only photos of people who are plainly adults. A child's picture stays stored until you erase it with curate forget.",
    empty: () => [
      "Nothing waits for you",
      "Faces that look young, or like a statue or an animal, come here when they are added.",
    ],
  },
  marked: {
    title: "Marked for removal",
    noun: "picture",
    show: "whole",
    decisions: { k: "restore", delete: "erase" },
    waits: true,
    hint: () =>
      "Annotators marked these, and they are out of all use until you restore or erase them.",
    empty: () => [
      "Nothing waits for you",
      "Faces that annotators mark for removal come here after `curate review pull`.",
    ],
  },
};
