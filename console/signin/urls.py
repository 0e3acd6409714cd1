from django.urls import path
from django.views.decorators.cache import never_cache

from console.signin import account, company, password

# Under the sign-in page's own address, where the middleware opens no transaction.
for_anyone = [
    path("login/code/", never_cache(password.CodeStep.as_view()), name="login_code"),
    path("login/company/", never_cache(company.Departure.as_view()), name="login_company"),
    path(
        "login/company/<uuid:tenant_id>/",
        never_cache(company.Callback.as_view()),
        name="login_callback",
    ),
]

urlpatterns = [
    path("account/", account.Account.as_view(), name="account"),
    path("account/two-step/", account.SetUpTwoStep.as_view(), name="two_step"),
]
