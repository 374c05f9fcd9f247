description: Every open request is reviewed, and each review is posted.
args: open
inputs:
  post: true
answers:
  targets: ["#1", "#2"]
  change:
    request: {url: "https://forge.example/shop/pull/1"}
    files:
      - path: total.go
        status: added
        added: 1
        diff: |
          @@ -0,0 +1 @@
          +package shop
  found: {findings: []}
  posts: {inline: 1}
expect:
  - runs(posts) == 2
  - runs(publish) == 0
  - message startsWith "Requests posted on: 2. New findings: 2."
