"""JSON items under namespaces, with filters, search by meaning and a time to live."""
