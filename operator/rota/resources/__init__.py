"""The kinds of rota.dev/v1alpha1. These models are the one source of the CRDs."""
