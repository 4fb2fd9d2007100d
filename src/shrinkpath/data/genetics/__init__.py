"""PLINK files, and how a model's variants are found in another cohort."""
