AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - "target/**/*"

# Pinecall's own examples use double quotes, and the samples should look like them.
Style/StringLiterals:
  EnforcedStyle: double_quotes

Metrics/AbcSize:
  Max: 25
  Exclude:
    - "tests/**/*"

Metrics/MethodLength:
  Max: 15
  CountAsOne: [array, hash, heredoc]

Metrics/ClassLength:
  Exclude:
    - "tests/**/*"
