"""Which packs are served, and at which address."""

from dataclasses import dataclass
from pathlib import Path

from voice_agent.agent.pack import Toolbox, Web
from voice_agent.runtime import Runtime

STATIC = Path(__file__).with_name("static")


@dataclass(frozen=True)
class Site:
    name: str  # of the pack whose page it is, and the first part of its path
    toolbox: Toolbox
    web: Web

    @property
    def is_kiosk(self) -> bool:
        return self.web.staff_view is not None


def sites_for(runtime: Runtime) -> list[Site]:
    """A kiosk stands alone, so that a stranger can reach no other pack's tools. The rest share one page."""
    sites, others = [], []
    for name in (name.strip() for name in runtime.settings.pack.split(",")):
        toolbox = Toolbox.load(name, runtime.settings.data)  # without MCP servers, which are for staff
        if (web := toolbox.packs[name].web) and web.staff_view:
            sites.append(Site(name, toolbox, web))
        else:
            others.append(name)
    if others:
        toolbox = runtime.load(",".join(others))
        first = next((pack for pack in toolbox.packs.values() if pack.web), toolbox.packs[others[0]])
        plain = Web(STATIC, lambda context: {"screen": first.screen(context).description})
        sites.insert(0, Site(first.name, toolbox, first.web or plain))
    return sites
