# The manual as a site: python -m uv run --group docs mkdocs serve -f .mkdocs.yml
site_name: fmie
site_dir: dist/manual
strict: true
use_directory_urls: false  # so that the pages also open from a disk
hooks: [docs/site/pages.py]
watch: [README.md]
exclude_docs: |
  site/pages.py
  __pycache__

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # it would come from another site; Pygments colours the code instead
extra_css: [site/code.css, site/manual.css]

markdown_extensions:
  - admonition  # for a docstring's Notes
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }
            filters: ["!^_"]
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Start:
      - What fmie is: index.md
      - install.md
      - tutorial.md
  - Guides:
      - guide-spread.md
      - guide-priming.md
      - guide-fitting.md
      - guide-network.md
  - Reference:
      - The model:
          - model.md
          - need.md
          - retrieval.md
          - closed-loop.md
          - rates-and-learning.md
          - theory.md
      - Input:
          - scenarios.md
          - input-files.md
      - Experiments:
          - priming.md
          - lists.md
          - fitting.md
          - sweeps.md
          - python.md
      - Output:
          - summary.md
          - results.md
          - figures.md
          - dashboard.md
      - commands.md
      - Python names:
          - names/fmie.md
          - names/fmie.plots.md
          - names/fmie.retrieval.md
          - names/fmie.theory.md
          - names/fmie.classics.md
          - names/fmie.burrell.md
          - names/fmie.prediction.md
          - names/fmie.experiment.summary.md
          - names/fits.md
  - Evidence:
      - published-results.md
      - validation.md
      - performance.md
  - Project:
      - architecture.md
      - changelog.md
