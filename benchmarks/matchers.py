"""Every method on London's protocol, with the attribute models of a given workspace."""

import curate
from benchmarks.common import arguments, table
from curate.common.formatting import percent
from curate.recognition.methods import METHODS


def main():
    options = arguments(__doc__, "london", "workspace")
    workspace, protocol = curate.Workspace(options.workspace), options.london / "protocol.csv"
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
