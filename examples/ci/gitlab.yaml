# Add to .gitlab-ci.yml. Set the CI/CD variable FEATLINT_SOURCE to
# git+<the URL of featlint's repository>@<a commit>, or to the path of a copy of it.
featlint:
  image: python:3.12-slim
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - apt-get update
    - apt-get install -y git libgomp1 libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
    - python -m pip install "${FEATLINT_SOURCE:?set this CI/CD variable}"
    # Fetch the data here, for example with `dvc pull`.
  script:
    # The second run prints the findings in the log, and its verdict is the job's.
    - featlint check --format junit --report featlint.pdf > featlint.xml || test -f featlint.pdf
    - featlint check
  artifacts:
    when: always
    expose_as: featlint report
    paths: [featlint.pdf]
    reports:
      junit: featlint.xml
