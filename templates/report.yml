# Publishes the report with GitLab Pages, from the guard project. It reads with MERGEGUARD_READ_TOKEN, or else with the
# guard's tokens. Whoever may open the project's Pages sees every reported project's titles. See docs/evidence.md.
spec:
  inputs:
    source:
      description: >-
        Where mergeguard is installed from: `git+URL@COMMIT` with a full commit id, a wheel's URL, best with
        `#sha256=HASH`, or a wheel's path. It may hold CI/CD variables.
      regex: ^[A-Za-z0-9_./:@%+=#~${}-]+$
    group:
      description: Report on every project of this group and its subgroups. A path or an id.
      default: ""
      regex: ^[A-Za-z0-9_./-]*$
    projects:
      description: Report on these projects. Paths or ids, with spaces or commas between them.
      default: ""
      regex: ^[A-Za-z0-9_./, -]*$
    since:
      description: Where the period starts. A date such as 2026-01-31, or a length such as 30d or 12w.
      default: 30d
      regex: ^[0-9dw-]+$
    stage:
      description: The stage of the job. GitLab creates no pipeline that has only `.pre` and `.post`.
      default: deploy
      regex: ^[^.]
    image:
      description: The job's image. It needs Python 3.11 or later and git 2.38 or later.
      default: python:3.11-bookworm
---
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

pages:
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  inherit:
    default: [tags]
    variables: false
  needs: []
  cache: []
  resource_group: mergeguard-report
  timeout: 1h
  variables:
    GIT_STRATEGY: none
    MERGEGUARD_CACHE: "no"
    MERGEGUARD_SOURCE: $[[ inputs.source ]]
    MERGEGUARD_GROUP: $[[ inputs.group ]]
    MERGEGUARD_PROJECTS: $[[ inputs.projects ]]
    MERGEGUARD_SINCE: $[[ inputs.since ]]
  rules:
    - if: >-
        $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true" &&
        $CI_PIPELINE_SOURCE =~ /^(schedule|web)$/
  script:
    - *launcher
    - |
      mergeguard_report() (
        for project in $(printf %s "$MERGEGUARD_PROJECTS" | tr , " "); do set -- "$@" "--project=$project"; done
        if [ -n "$MERGEGUARD_GROUP" ]; then set -- "$@" "--group=$MERGEGUARD_GROUP"; fi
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
        mergeguard report "$@"
      )
    - rm -rf public
    # A project that cannot be read is named on the page, and must not keep the others from being published.
    - mergeguard_report --out public "--since=$MERGEGUARD_SINCE" || test -s public/index.html
  artifacts: {paths: [public/], expire_in: 7 days}
