site_name: conceptmatch
site_description: Find ontology concepts in text by fast dictionary lookup.
site_dir: build/site
# So that the built pages can be read from a folder, with no server.
use_directory_urls: false

nav:
  - Home: index.md
  - Guides:
      - Letters to patients' findings: guide-patients.md
      - Articles to counts: guide-counts.md
      - Genes, chemicals, species, cell lines: names.md
      - Labels to concepts: ground.md
      - Check and correct matches: corrections.md
      - Review in the browser: serve.md
      - Score and tune on your gold: tune.md
      - Learn from your gold: fit.md
      - Train a neural tagger: tagger.md
      - Coming from BioPortal: bioportal.md
      - Coming from ConceptMapper: conceptmapper.md
  - Reference:
      - Annotate: annotate.md
      - Count: count.md
      - Assertions: assertions.md
      - Measurements: measurements.md
      - Vocabularies: vocabularies.md
      - Documents and gold: formats.md
      - Output: output.md
      - Parameters and presets: parameters.md
      - Limits and stored formats: limits.md
  - Python:
      - Python: python.md
      - API reference: api.md
  - Results:
      - CRAFT and speed: results.md
      - Other corpora: results-corpora.md
      - The tagger paper: results-neural.md
  - Project:
      - Changelog: CHANGELOG.md
      - Architecture: architecture.md
      - Contributing: contributing.md

theme:
  name: readthedocs
  highlightjs: false  # It would be loaded from another site.
extra_css: [site.css]

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that GitHub makes, so that a link works in the Markdown and on the site.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

hooks: [.ci/mkdocs_hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            members: false
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: false
            show_source: false
            show_attribute_values: false

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
