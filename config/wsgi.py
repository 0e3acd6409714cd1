import gc
import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
# Each request begins with `first_query`, so the pool's own check would be one more round trip.
settings.DATABASES["default"]["CONN_HEALTH_CHECKS"] = False
_django = get_wsgi_application()

from core.api.bodies import with_length  # noqa: E402
from operations.startup import prepare_process  # noqa: E402

prepare_process()
# Start-up's objects stay for good, and walking them would stall a request now and then.
gc.freeze()
application = with_length(_django)
