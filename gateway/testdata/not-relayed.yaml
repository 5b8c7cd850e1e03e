# The conformance scenarios that do not apply. The README says why.
server:
  - tools-call-with-logging
  - tools-call-sampling
