site_name: engineer-brain
site_description: A living engineering profile, standups and reviews from your repositories
strict: true
hooks: [scripts/site_pages.py]  # index.md, contributing.md and license.md come from the top of the repository
watch: [README.md, CONTRIBUTING.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

# The site asks no other host for anything, so it has no web font, and no repo_url, whose badge calls the code host.
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Light}
  icon:
    logo: material/brain
extra_css: [site.css]
extra_javascript: [site.js]

plugins:
  - search:
      separator: '[\s\-,:!=\[\]()"`/]+|\.(?!\d)'
      pipeline: [trimmer]  # no stop words: `why` and `--as-of` are names here

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.saneheaders
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 4}

nav:
  - Start:
      - Overview: index.md
      - Installing: install.md
      - Checking your set-up: doctor.md
      - Privacy: privacy.md
  - Your work:
      - Reports:
          - Standups: standup.md
          - Quarterly reviews: quarterly.md
          - Weekly, annual and your say: reports.md
          - Time away: away.md
          - Finding reviewers: reviewers.md
          - Reflect: reflect.md
          - Dashboard: dashboard.md
          - Notes in the dashboard: dashboard-notes.md
          - Posting to Slack: posting.md
          - Schedules: schedules.md
          - Your own model: model.md
      - Profile:
          - BRAIN.md: brain.md
          - Expertise: expertise.md
          - When a clone is gone: evidence.md
          - Technologies: technologies.md
          - Scanning: scan.md
          - Git workflows: workflows.md
          - Commit types: commit-types.md
      - Services:
          - Connecting services: services.md
          - GitHub and GitLab: code-hosts.md
          - Jira and Linear: trackers.md
          - Google Calendar: calendar.md
  - Notes:
      - Notes: notes.md
      - Capture and the inbox: inbox.md
      - Recall: recall.md
      - Mounts and your team: mounts.md
      - Proposals and review: proposals.md
      - Keeping notes in order: notes-upkeep.md
      - Notes over time: notes-over-time.md
      - Meetings: meetings.md
      - Notion: notion.md
      - A second machine: second-machine.md
      - From a phone: hosted.md
  - Assistants:
      - Assistants: assistants.md
      - Hooks: hooks.md
      - Platforms: platforms.md
      - Your library: library.md
      - The MCP server: mcp.md
  - Teams:
      - team-brain: team.md
      - The team server: team-server.md
  - Reference:
      - engineer-brain commands: commands.md
      - team-brain commands: team-commands.md
      - Settings and variables: settings.md
      - Reports as JSON and CSV: report-formats.md
      - Notes as JSON: note-formats.md
      - Limits and faults: limits.md
      - Benchmarks: benchmarks.md
  - Development:
      - Contributing: contributing.md
      - Architecture: architecture.md
      - Adding an assistant: adding-an-assistant.md
      - Adding a verb, source or tool: extending.md
      - Licence: license.md
