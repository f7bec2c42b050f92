site_name: headcount
site_description: How many are there? Bayesian estimates from a few observations.
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            heading_level: 3
            merge_init_into_class: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
validation:
  anchors: warn
  omitted_files: warn
nav:
  - Which method?: index.md
  - The page: page.md
  - Tutorials:
      - The locomotive problem: tutorials/locomotive.md
      - From taxis to cells: tutorials/taxis.md
      - A collector's register: collectors.md
  - Jobs:
      - Serial numbers: serials.md
      - Odd numberings: numbering.md
      - Many groups: groups.md
      - Pooling: pooling.md
      - Production over time: rate.md
      - Kinds from repeats: repeats.md
      - Recaptures, removals and probes: recaptures.md
      - Planning: planning.md
      - Proportions: proportions.md
  - Working with an answer:
      - Priors and sensitivity: priors.md
      - Decisions: decisions.md
      - Revenue, shares and differences: transformations.md
      - Output, plots and reports: output.md
  - Models:
      - Serial numbers: models/serials.md
      - Groups: models/groups.md
      - Rates: models/rates.md
      - Recaptures and removals: models/recaptures.md
      - Repeats: models/repeats.md
  - Look-up:
      - Files and tables: input.md
      - How serials are written: serial-text.md
      - Mathematics and limits: mathematics.md
      - Speed and calibration: performance.md
      - Python reference: reference.md
      - Contributing: contributing.md
