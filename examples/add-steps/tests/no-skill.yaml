description: Without a skill's name, no agent starts.
status: rejected
expect:
  - message startsWith "Name the skill"
