description: A group that fails costs only its own files, and the report says so.
change:
  "{api,store,web}/file{1..10}.go": package shop
answers:
  found: {findings: []}
failures:
  reviews[1].found: the model gave up
status: partial
expect:
  - len(groups) == 3
  - !result.complete
  - count(result.files, .status == "failed") == 10
  - error(reviews[1]) == "the model gave up"
