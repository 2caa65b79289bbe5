"""The definitions of a user's own attributes, which travel with a model."""

from collections.abc import Iterable, Mapping

from curate.corpus.own_attributes import append_attributes
from curate.workspace import Workspace
from data_manifests.attributes import Attribute, Catalogue

# Aliases and queries stay behind: they would change how another workspace reads its tables.
_CARRIED = {"definition", "question", "excludes", "region", "sensitive"}


def definitions_of(workspace: Workspace, names: Iterable[str]) -> dict[str, Attribute]:
    """Of those of these attributes that curate.toml defines."""
    own = workspace.settings.attributes
    return {n: Attribute(**own[n].model_dump(include=_CARRIED)) for n in names if n in own}


def catalogue_with(workspace: Workspace, brought: Mapping[str, Attribute]) -> Catalogue:
    """The workspace's attributes, and those of a model file that it does not know."""
    settings = workspace.settings
    return Catalogue(settings.attributes | _new(workspace, brought), settings.disabled_attributes)


def adopt_definitions(workspace: Workspace, brought: Mapping[str, Attribute]) -> list[str]:
    """Append those that the workspace does not know to its curate.toml. Returns their names."""
    if not (new := _new(workspace, brought)):
        return []
    catalogue_with(workspace, brought)  # It refuses definitions that contradict each other.
    append_attributes(workspace, new, "These came with an imported model.")
    return list(new)


def _new(workspace: Workspace, brought: Mapping[str, Attribute]) -> dict[str, Attribute]:
    """A file cannot redefine a name or alias, and so cannot make ethnicity any less sensitive."""
    catalogue = workspace.catalogue
    new = {name: own for name, own in brought.items() if not catalogue.find(name)}
    return {
        name: Attribute(
            **own.model_dump(include=_CARRIED - {"excludes"}),
            excludes=tuple(other for other in own.excludes if other in new or other in catalogue),
        )
        for name, own in new.items()
    }
