"""`review push` of 2,000 faces, against uploading the same pictures and nothing else."""

import os
import shutil
from functools import partial

import curate
from benchmarks.common import arguments, scratch, table, timed
from benchmarks.labelled import workspace_of
from curate.corpus.splits import place_faces
from curate.review.pictures import jpeg_reader, picture_names
from labelstudio.client import connect
from labelstudio.forms import Question
from labelstudio.projects import Purpose, create_project
from labelstudio.push import upload

# The first push measures every face of the corpus, to rank them. Later ones find that stored.
_PUSHES = (
    ("thick_eyebrows", "grid", ", the workspace's first push"),
    ("arched_eyebrows", "grid", ""),
    ("narrow_eyes", "face", ""),
)


def pictures_of(workspace, form, faces):
    """The JPEGs that a push in this form would upload, by name."""
    ids = list(place_faces(workspace))[:faces]
    images = {workspace.db.images.get(image_id)["sha256"]: image_id for image_id in ids}
    read_jpeg = jpeg_reader(workspace, images)
    names = (name for sha256 in images for name in vars(picture_names(sha256, form)).values())
    return {name: read_jpeg(name) for name in dict.fromkeys(names)}


def upload_alone(url, token, jpegs):
    with connect(url, token) as connection:
        question, files = Question("upload", "", "", {}), list(jpegs.items())
        project = create_project(connection, "nobody", Purpose("upload", "grid"), [question])
        for start in range(0, len(files), 100):
            upload(connection, project, dict(files[start : start + 100]))


def main():
    options = arguments(__doc__, "fairface", "work", faces=2000)
    source = workspace_of("fairface", options.fairface, options.work)
    source.close()
    rows = []
    with scratch() as folder, curate.serve(curate.Workspace(folder / "server"), port=0) as serving:
        workspace = curate.Workspace(shutil.copytree(source.root, folder / "copy"))
        token = serving.server.login.token
        os.environ.update(LABEL_STUDIO_URL=serving.url, LABEL_STUDIO_API_KEY=token)
        for name, form, note in _PUSHES:
            jpegs = pictures_of(workspace, form, options.faces)
            alone = timed(upload_alone, serving.url, token, jpegs)
            push = timed(partial(curate.push, workspace, name, limit=options.faces, form=form))
            rows.append(
                (f"`--form {form}`{note}", f"{alone:.1f}", f"{push:.1f}", f"{push / alone:.2f}")
            )
    table((f"{options.faces:,} faces", "Uploading alone, s", "`push`, s", "Times the upload"), rows)


if __name__ == "__main__":
    main()
