extends: [recommended-strict]
rules:
  info-license: off # the document has no licence of its own
  operation-4xx-response: off # two open operations take no input
