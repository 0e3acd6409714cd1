import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_django = get_wsgi_application()

from core.api.bodies import with_length  # noqa: E402
from operations.startup import prepare_process  # noqa: E402

prepare_process()
# Imports every view now instead of during the first request.
get_resolver().check()
application = with_length(_django)
