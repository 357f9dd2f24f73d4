# `make docs` builds site/. Nothing is fetched from the network, at build time or by a browser.
site_name: sbench_ros
strict: true
use_directory_urls: false  # So that site/index.html works without a server.
hooks: [tools/docs_hook.py]

theme:
  name: readthedocs
  highlightjs: false  # It would come from a CDN. Pygments colours the code at build time.
  navigation_depth: 2
extra_css: [site.css]

markdown_extensions:
  - codehilite: {guess_lang: false, noclasses: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Start:
      - tutorial.md
      - concepts.md
      - tasks.md
      - lives.md
      - scoring.md
  - How to:
      - install.md
      - running.md
      - cache.md
      - models.md
      - results.md
      - gymnasium.md
      - play.md
      - export.md
      - episodes.md
      - robot.md
      - extending.md
  - Look up:
      - arms.md
      - your-arm.md
      - agents.md
      - reference.md
      - performance.md
  - Project:
      - CHANGELOG.md
      - CONTRIBUTING.md
