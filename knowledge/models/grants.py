"""django-guardian's grants, with direct foreign keys so that a search can join them."""

from django.db import models
from guardian.models import GroupObjectPermissionBase, UserObjectPermissionBase

from core.models import Tenant
from core.registry import tenant_data
from knowledge.models.documents import Collection, Document


@tenant_data("What a member of staff or a key may do in a collection.")
class CollectionUserGrant(UserObjectPermissionBase):
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+")
    content_object = models.ForeignKey(Collection, models.CASCADE, related_name="user_grants")


@tenant_data("What a group may do in a collection.")
class CollectionGroupGrant(GroupObjectPermissionBase):
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+")
    content_object = models.ForeignKey(Collection, models.CASCADE, related_name="group_grants")


@tenant_data("What a member of staff or a key may do with one document.")
class DocumentUserGrant(UserObjectPermissionBase):
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+")
    content_object = models.ForeignKey(Document, models.CASCADE, related_name="user_grants")


@tenant_data("What a group may do with one document.")
class DocumentGroupGrant(GroupObjectPermissionBase):
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+")
    content_object = models.ForeignKey(Document, models.CASCADE, related_name="group_grants")
