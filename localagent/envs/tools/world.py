"""A person's own tools. `do` runs one goal, and BFCL measures single calls."""

from localagent.core.dialogue import Calling
from localagent.core.world import World
from localagent.envs.tools.bfcl import BFCL
from localagent.envs.tools.toolbox import tools_briefing
from localagent.llm.catalogue import CHAT_MODEL

TOOLS = World(
    lambda chosen: tools_briefing(),
    model=CHAT_MODEL,
    policies={},
    benchmark=BFCL,
    settings=(Calling,),
)
