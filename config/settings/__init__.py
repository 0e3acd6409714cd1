"""Every setting comes from the environment; docs/configuration.md lists them."""

from config.settings.api import *  # noqa: F403
from config.settings.base import *  # noqa: F403
from config.settings.console import *  # noqa: F403
from config.settings.database import *  # noqa: F403
from config.settings.product import *  # noqa: F403
from config.settings.storage import *  # noqa: F403
