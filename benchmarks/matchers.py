"""Every method on London's protocol, with attribute models trained on FairFace."""

import curate
from benchmarks.common import arguments, table
from benchmarks.labelled import workspace_of
from curate.common.formatting import percent
from curate.recognition.methods import METHODS


def main():
    options = arguments(__doc__, "london", "fairface", "work")
    workspace, protocol = (
        workspace_of("fairface", options.fairface, options.work),
        options.london / "protocol.csv",
    )
    curate.train_attributes(workspace)
    everything = curate.evaluate(workspace, protocol, methods=list(METHODS))
    results = {f"`{name}`": result for name, result in everything.methods.items()}
    variants = {
        "--no-attributes": {"attributes": False},
        "--no-brows": {"brows": False},
        "--eye left": {"capture": curate.Capture("left")},
    }
    for option, settings in variants.items():
        results[f"`fused {option}`"] = curate.evaluate(workspace, protocol, **settings).methods[
            "fused"
        ]
    print(f"{everything.attributes_used} attributes; failures: {everything.failures}")
    rows = []
    for name, result in results.items():
        smile, pose = result.conditions["smile"], result.conditions["pose"]
        rows.append(
            (name, smile.rank1, smile.eer, pose.rank1, percent(pose.rank1_interval), pose.eer)
        )
    table(("Method", "`smile` rank-1", "EER", "`pose` rank-1", "95% interval", "EER"), rows)


if __name__ == "__main__":
    main()
