from django.contrib.admin import apps


class ConsoleAdminConfig(apps.SimpleAdminConfig):
    """No autodiscovery: the console loads with the URLs, so workers never import it."""

    default = False
    default_site = "console.site.ConsoleSite"
