"""Where pictures are found. Other packages add providers in the entry-point group below."""

from collections.abc import Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points

from curate.providers.base import BaseProvider, BusyError, Page, Provider, ProviderError, Result
from data_manifests.errors import CurateError

__all__ = ["PROVIDERS", "BusyError", "Page", "Provider", "ProviderError", "Result"]

_GROUP = "curate.providers"
_BUILT_IN = {
    "commons": "Commons",
    "openverse": "Openverse",
    "openimages": "OpenImages",
    "flickr": "Flickr",
    "searxng": "Searxng",
}
DEFAULT_PROVIDERS: tuple[str, ...] = ("commons", "openverse", "openimages")


class _Providers(Mapping[str, type[BaseProvider]]):
    """Each is imported only when it is asked for, so a broken plug-in harms no other provider."""

    def __getitem__(self, name: str) -> type[BaseProvider]:
        if name in _BUILT_IN:
            return EntryPoint(name, f"{_GROUP}.{name}:{_BUILT_IN[name]}", _GROUP).load()
        entry = self._plug_ins()[name]
        fault = f"The provider {name} ({entry.value}) cannot be used"
        try:
            provider = entry.load()
        except Exception as error:  # Another package's code may raise anything.
            raise CurateError(f"{fault}: {error}. Reinstall its package.") from error
        if not (isinstance(provider, type) and issubclass(provider, Provider)):
            raise CurateError(f"{fault}: it is not a subclass of curate.providers.Provider.")
        if getattr(provider, "name", None) != name:
            raise CurateError(f"{fault}: its `name` must be {name!r}.")
        return provider

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*_BUILT_IN, *sorted(self._plug_ins())]))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __contains__(self, name: object) -> bool:
        return name in _BUILT_IN or name in self._plug_ins()

    def _plug_ins(self) -> dict[str, EntryPoint]:
        return {entry.name.lower(): entry for entry in entry_points(group=_GROUP)}


PROVIDERS: Mapping[str, type[BaseProvider]] = _Providers()
