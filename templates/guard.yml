# The trusted jobs, for the guard project. They need the protected variables MERGEGUARD_MERGE_TOKEN and
# MERGEGUARD_HEAL_TOKEN, and run none of an application's code. See docs/templates.md.
spec:
  inputs:
    source:
      description: >-
        Where mergeguard is installed from: `git+URL@COMMIT` with a full commit id, a wheel's URL, best with
        `#sha256=HASH`, or a wheel's path. It may hold CI/CD variables.
      regex: ^[A-Za-z0-9_./:@%+=#~${}-]+$
    group:
      description: Serve every project of this group and its subgroups. A path or an id.
      default: ""
      regex: ^[A-Za-z0-9_./-]*$
    projects:
      description: Serve these projects. Paths or ids, with spaces or commas between them.
      default: ""
      regex: ^[A-Za-z0-9_./, -]*$
    hint_project:
      description: From the ring, the id of the one project to look at. It cannot add a project. 0 means all.
      type: number
      default: 0
    hint_mr:
      description: From the ring, the number of the one merge request to look at. 0 means all.
      type: number
      default: 0
    wait:
      description: Seconds, at most 600, that a job polls for what clears by itself, such as the ringing pipeline.
      type: number
      default: 120
    time_limit:
      description: Seconds, at most 1200, after which a job begins no further project. The next run starts elsewhere.
      type: number
      default: 600
    shards:
      description: Jobs, at most 50, that share the projects. Above 1, they run in place of `merge_guard`.
      type: number
      default: 1
    orchestrator:
      description: Add the job `orchestrator`, which files the next task.
      type: boolean
      default: false
    stage:
      description: The stage of these jobs. GitLab creates no pipeline that has only `.pre` and `.post`.
      default: deploy
      regex: ^[^.]
    image:
      description: The jobs' image. It needs Python 3.11 or later and git 2.38 or later.
      default: python:3.11-bookworm
    cache:
      description: Cache the install. Safe only in a project that runs no other job and has no other branch.
      type: boolean
      default: false
---
.mergeguard_trusted:
  extends: .mergeguard_guard_cache_$[[ inputs.cache ]]
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  inherit:
    default: [tags]
    variables: false
  interruptible: false
  timeout: 30m
  # Inputs reach the scripts only as variables, so none can become a command.
  variables:
    GIT_STRATEGY: none
    MERGEGUARD_SOURCE: $[[ inputs.source ]]
    MERGEGUARD_GROUP: $[[ inputs.group ]]
    MERGEGUARD_PROJECTS: $[[ inputs.projects ]]
    MERGEGUARD_HINT_PROJECT: $[[ inputs.hint_project ]]
    MERGEGUARD_HINT_MR: $[[ inputs.hint_mr ]]
    MERGEGUARD_WAIT: $[[ inputs.wait ]]
    MERGEGUARD_TIME_LIMIT: $[[ inputs.time_limit ]]
  rules:
    - &only_the_protected_branch
      if: >-
        $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH || $CI_COMMIT_REF_PROTECTED != "true" ||
        $CI_PIPELINE_SOURCE !~ /^(trigger|schedule|web)$/
      when: never
    - when: always

# With no checkout, a runner does not clean the folder that its last job used.
.mergeguard_evidence: &evidence
  before_script:
    - rm -rf mergeguard-evidence
  artifacts: {paths: [mergeguard-evidence/], when: always, expire_in: 30 days, access: developer}

.mergeguard_guard_cache_true:
  variables: {MERGEGUARD_CACHE: "yes"}
  cache: {key: mergeguard-guard, paths: [.mergeguard-cache/], when: always}

.mergeguard_guard_cache_false:
  variables: {MERGEGUARD_CACHE: "no"}
  cache: []

# Defines `mergeguard`: it installs the tool outside the project, runs it, and removes it.
# Each template has the same copy, so that it works alone.
.mergeguard_launcher:
  script:
    - &launcher |
      mergeguard() {
        for mergeguard_python in python3 python3.14 python3.13 python3.12 python3.11 /usr/bin/python3 ""; do
          [ -n "$mergeguard_python" ] || { echo "Error: mergeguard needs an image with Python 3.11 or later."; return 2; }
          "$mergeguard_python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        "$mergeguard_python" -I - "$@" <<'PYTHON'
      import hashlib, importlib.util, os, platform, re, shlex, shutil, subprocess, sys, tempfile, venv, zipfile
      from pathlib import Path

      # Of the project's settings, only those that say how to reach a package index count.
      KEPT = "PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|(CLIENT_)?CERT|PROXY|TRUSTED_HOST|DEFAULT_TIMEOUT)"
      DROPPED = "(PIP_|PYTHON|MERGEGUARD_).*"

      def stop(message):
          print("Error:", message, flush=True)
          sys.exit(2)

      def pinned(source):
          """The source as pip takes it, and what tells it from any other."""
          if re.fullmatch(r"git\+\w+://.+@[0-9a-f]{40,64}|https?://.+\.whl(#sha256=[0-9a-f]{64})?", source):
              return source, re.sub("//[^/]*@", "//", source).encode()
          if source.endswith(".whl") and Path(source).is_file():
              return str(Path(source).resolve()), Path(source).read_bytes()
          stop("The input `source` must be git+URL@COMMIT with a full commit id, or a wheel that exists.")

      def install(source, home, compiled):
          own = importlib.util.find_spec("pip") and [sys.executable, "-I", "-m", "pip"]
          venv.create(home, symlinks=True, with_pip=not (own or shutil.which("pip3")))
          program = own or [shutil.which("pip3") or home / "bin/pip3"]
          variables = {k: v for k, v in os.environ.items() if re.fullmatch(KEPT, k) or not re.fullmatch(DROPPED, k)}
          variables |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_CACHE_DIR": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}

          def pip(*words):
              command = [*program, "--python", home / "bin/python", "--quiet", "--no-input", *words]
              if subprocess.call(command, cwd=home, env=variables):
                  stop("mergeguard could not be installed. Check the input `source` and PIP_INDEX_URL.")

          # The pins travel inside the wheel, so they always belong to the code that is installed.
          pip("wheel", "--no-deps", source)
          [wheel] = home.glob("*.whl")
          if "mergeguard/constraints.txt" not in zipfile.ZipFile(wheel).namelist():
              stop("The input `source` names something other than mergeguard.")
          pins = zipfile.ZipFile(wheel).extract("mergeguard/constraints.txt", home)
          pip("install", "--only-binary=:all:", "--compile" if compiled else "--no-compile", "-c", pins, wheel)

      source, identity = pinned(os.environ["MERGEGUARD_SOURCE"])
      interpreter = [os.path.realpath(sys.executable), sys.version, platform.machine()]
      name = hashlib.sha256(identity + repr(interpreter).encode()).hexdigest()[:32]
      kept = os.environ.get("MERGEGUARD_CACHE") == "yes" and Path(".mergeguard-cache", name + ".tar")
      with tempfile.TemporaryDirectory(prefix="mergeguard-") as folder:
          home = Path(folder)
          if kept and kept.is_file() and subprocess.call(["tar", "-xf", kept, "-C", home]) == 0:
              print("mergeguard comes from the cache.")
          else:
              shutil.rmtree(home)
              home.mkdir(0o700)
              install(source, home, compiled=kept)
              if kept:
                  shutil.rmtree(kept.parent, ignore_errors=True)
                  kept.parent.mkdir(exist_ok=True)
                  subprocess.call(["tar", "-cf", kept, "-C", home, "bin", "lib", "pyvenv.cfg"])
          print("$ mergeguard", shlex.join(sys.argv[1:]), flush=True)
          launch = "from mergeguard.launch import main; main()"
          sys.exit(subprocess.call([home / "bin/python", "-I", "-c", launch, *sys.argv[1:]]))
      PYTHON
      }

.mergeguard_sweep:
  script:
    # Anyone may hold the trigger token, and GitLab's numbers include fractions and negative ones.
    - &sweep |
      mergeguard_sweep() (
        for number in "$MERGEGUARD_HINT_PROJECT" "$MERGEGUARD_HINT_MR" "$MERGEGUARD_WAIT" "$MERGEGUARD_TIME_LIMIT"; do
          case "$number" in "" | *[!0-9]* | ???????????????*)
            echo "Error: the inputs hint_project, hint_mr, wait and time_limit must be whole numbers, 0 or more."
            return 2
          esac
        done
        if [ "$MERGEGUARD_WAIT" -gt 600 ]; then
          echo "Error: the input wait must be at most 600, since every other run queues behind this one."
          return 2
        fi
        if [ "$MERGEGUARD_TIME_LIMIT" -gt 1200 ]; then
          echo "Error: the input time_limit must be at most 1200, since the job ends after 30 minutes. Use shards."
          return 2
        fi
        set -- "$@" --time-limit "$MERGEGUARD_TIME_LIMIT"
        for project in $(printf %s "$MERGEGUARD_PROJECTS" | tr , " "); do set -- "$@" "--project=$project"; done
        if [ -n "$MERGEGUARD_GROUP" ]; then set -- "$@" "--group=$MERGEGUARD_GROUP"; fi
        if [ "$MERGEGUARD_HINT_PROJECT" -gt 0 ]; then
          set -- "$@" --only "$MERGEGUARD_HINT_PROJECT"
          if [ "$MERGEGUARD_HINT_MR" -gt 0 ]; then set -- "$@" --mr "$MERGEGUARD_HINT_MR"; fi
        fi
        # The group policy is the only file that is read from this project. A failed read must not look like none.
        own=$(mktemp -d)
        trap 'rm -rf "$own"' EXIT
        git clone --quiet --bare --depth 1 --filter=blob:none --branch "$CI_COMMIT_BRANCH" \
          ${CI_SERVER_TLS_CA_FILE:+--config "http.sslCAInfo=$CI_SERVER_TLS_CA_FILE"} "$CI_REPOSITORY_URL" "$own/git" || return 2
        policy=$(git --git-dir "$own/git" ls-tree --name-only HEAD group-policy.yml) || return 2
        if [ -n "$policy" ]; then
          git --git-dir "$own/git" cat-file blob "HEAD:$policy" > "$own/$policy" || return 2
          set -- "$@" "--group-policy=$own/$policy"
        fi
        mergeguard "$@"
      )

merge_guard:
  extends: .mergeguard_trusted
  <<: *evidence
  resource_group: mergeguard-merge
  needs: []
  rules:
    - *only_the_protected_branch
    - if: '"$[[ inputs.shards ]]" == "1"'
      when: always
  script:
    - *launcher
    - *sweep
    - >-
      mergeguard_sweep merge-guard --wait "$MERGEGUARD_WAIT"
      --save-snapshots mergeguard-evidence --save-traces mergeguard-evidence

# A project's id decides its shard, so all who merge into one project wait in the same resource group.
merge_guard_shard:
  extends: merge_guard
  parallel: $[[ inputs.shards ]]
  resource_group: mergeguard-merge-$CI_NODE_INDEX
  rules:
    - *only_the_protected_branch
    - if: '"$[[ inputs.shards ]]" != "1"'
      when: always

# Never in shards, which could together pass the cap on the group's open issues.
request_fix:
  extends: .mergeguard_trusted
  <<: *evidence
  resource_group: mergeguard-heal
  needs:
    - {job: merge_guard, artifacts: false, optional: true}
    - {job: merge_guard_shard, artifacts: false, optional: true}
  script:
    - *launcher
    - *sweep
    - mergeguard_sweep request-fix --wait "$MERGEGUARD_WAIT" --save-traces mergeguard-evidence

orchestrator:
  extends: .mergeguard_trusted
  resource_group: mergeguard-heal
  needs:
    - {job: request_fix, artifacts: false}
  rules:
    - *only_the_protected_branch
    # A merge request's ring frees no task. The default branch rings after the merge.
    - if: '"$[[ inputs.orchestrator ]]" == "true" && "$[[ inputs.hint_mr ]]" == "0"'
      when: always
  script:
    - *launcher
    - *sweep
    - mergeguard_sweep orchestrate
