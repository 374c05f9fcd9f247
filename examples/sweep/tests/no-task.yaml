description: Without a task, no agent starts.
status: rejected
expect:
  - message startsWith "Say what to"
