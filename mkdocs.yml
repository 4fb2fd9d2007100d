# The manual. `uv run zensical serve` shows it, and `uv run zensical build --strict` writes it to site/.
site_name: shrinkpath
use_directory_urls: false

nav:
  - Getting started:
      - First steps: index.md
      - A study's data: dataset.md
      - The methods in pictures: guide.md
      - Categorical columns and missing values: columns.md
      - Paths, models and their files: results.md
  - The objective and conventions:
      - The objective: objective.md
      - Families: families.md
  - Penalties:
      - On single columns: penalties.md
      - Groups, graphs, trees and tasks: structured.md
      - Exact methods: exact.md
  - Choosing a model:
      - Choosing lambda: cross-validation.md
      - Assessment and stable selection: studies.md
  - Genotypes and scale:
      - Genotypes: genotypes.md
      - Larger than memory: scale.md
  - The command line:
      - Commands: command-line.md
      - Files: files.md
      - The report: report.md
  - From glmnet or scikit-learn:
      - Calls, lambdas and estimators: migrating.md
  - Reference:
      - Benchmarks: benchmarks.md
      - Architecture: architecture.md
      - API reference: api.md

theme:
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }
            heading_level: 3
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            filters: ["!^_"]
