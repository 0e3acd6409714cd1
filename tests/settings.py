import os
import tempfile

# Each run gets an embedded database of its own, whatever the shell points at.
for name in list(os.environ):
    if name == "DATABASE_URL" or (name.startswith("KITHBASE_") and name != "KITHBASE_MODEL_DIR"):
        del os.environ[name]
os.environ["KITHBASE_DATA_DIR"] = tempfile.mkdtemp(prefix="kithbase-tests-")
# No worker listens: the `run_jobs` fixture runs the jobs.
os.environ["CELERY_BROKER_URL"] = "memory://"

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client would scan all static files when it is made.
WHITENOISE_AUTOREFRESH = True
