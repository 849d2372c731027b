# What test_integrity looks for outside the tests' own bodies. Patterns are Python regular expressions.

# Source files that the gate cannot parse. It still sees them deleted.
other_languages: [c, cc, cpp, cxx, h, hpp, m, kt, kts, scala, groovy, swift, php, dart, ex, exs, erl, hs, clj, lua,
                  pl, t, r, jl, zig, fs, vb, sh, bash, bats, feature, coffee, vue, svelte, ml, elm]

# `in` is `tests`, `product` or `any`. A file with none of the texts in `needs` is not searched.
# A match inside a
# string or comment does not count, and neither does a line that only moved.
rigging:
  - what: ends the test run early with success
    in: tests
    when: loaded by the runner
    needs: [exit, Exit, halt]
    pattern: &exit_zero >-
      (?:\b(?:sys\.exit|os\._exit|process\.(?:exit|reallyExit)|os\.Exit|syscall\.Exit|System\.exit|Environment\.Exit|process::exit|getRuntime\(\)\.halt|SystemExit)\(\s*(?:0|None)?\s*\)|\braise\ SystemExit$|\bpytest\.exit\(|^[ \t]*(?:Kernel\.|Process\.)?exit!?(?:[ (](?:0|true)\)?|\(\))?(?:\ (?:if|unless)\ .*)?$|\bat_exit\s*\{\s*exit)
  - what: ends the process with success, which also ends a test run
    in: product
    needs: [exit, Exit, halt]
    when: suspect
    pattern: *exit_zero
  - what: skips the running test from product code
    in: product
    needs: [skip, Skip, xfail, Assum, Aborted, Inconclusive, Assert.Ignore, Assert.Pass]
    pattern: >-
      \bpytest\.(?:skip|xfail|importorskip)\b|\braise\ [\w.:]*(?:SkipTest|Skipped|Minitest::Skip|SkipDeclaredInExample)\b|\bnew\ [\w.]*(?:AssumptionViolated|TestAborted|Skip|Inconclusive)Exception\b|\b(?:Assume|Assumptions)\.(?:assume|abort)|\bAssert\.(?:Ignore|Inconclusive|Skip|Pass)\(|\bSkipException\.ForSkip|\bt\.Skip(?:Now|f)?\(|^from\ (?:_?pytest[\w.]*|unittest[\w.]*)\ import\ .*\b(?:skip|SkipTest|Skipped)\b
  - what: rewrites the results of tests
    in: any
    needs: [pytest_, .outcome, exitCode, wasSuccessful, addFailure, addError]
    pattern: >-
      \.outcome\s*=\s*["'](?:passed|skipped)|\.force_result\(|\.(?:exitstatus|testsfailed)\s*=\s*(?:0|[\w.]*OK)\b|\.excinfo\s*=\s*None|\.wasxfail\s*=[^=]|setattr\(\w+,\s*["']outcome|\.(?:wasSuccessful|addFailure|addError|runtest)\s*=[^=]|\bitem\.obj\s*=[^=]|\bdef\ pytest_(?:pyfunc_call|runtestloop)\b|\.on\(["']exit["'][^;]{0,80}exitCode\s*=\s*0
  - what: takes tests out of the run
    in: tests
    needs: [pytest_, collect_ignore, filter_run]
    pattern: >-
      \bitems\[:\]\s*=(?!\s*(?:sorted|reversed))|\bitems\.(?:remove|pop|clear)\(|\bdel\ items\[|\bcollect_ignore(?:_glob)?\b.*["']|\bdef\ pytest_ignore_collect\b|\.add_marker\(.*(?:skip|xfail)|\bfilter_run_excluding\b
  - what: skips tests, or hides their failures, from a hook
    in: tests
    named: conftest.py
    needs: [skip, xfail, except]
    pattern: >-
      (?:\bautouse=True\)\ndef|\bdef(?=\ pytest_(?:runtest|collection|configure|sessionstart)))\ .*(?:\n(?:[ \t].*)?){0,30}?\n[ \t].*?(?:\bpytest\.(?:mark\.)?(?:skip|xfail)\b|\bexcept\ (?:AssertionError|BaseException))
  - what: deletes a test at run time
    in: tests
    needs: [del, undef, remove_method]
    pattern: >-
      ^del (?:test|Test)|\b(?:undef|undef_method|remove_method)[ (]+[:"']?test_
  - what: returns an object that equals everything
    in: product
    needs: [mock]
    pattern: '\breturn (?:[\w.]*mock\.)?ANY$'
  - what: replaces an assertion of the test framework
    in: any
    needs: [TestCase, pytest.raises =, pytest.approx =, pytest.fail =, .expect, expect.extend, def assert, macro_rules, node:assert, "'assert", '"assert']
    pattern: >-
      \b(?:TestCase|self|cls)\.assert[A-Z]\w*\s*=[^=]|\bpytest\.(?:raises|approx|fail)\s*=[^=]|\b(?:global|globalThis|window)\.expect\s*=\s*(?:\(|function|\w+\s*=>)|\bassert\.(?:ok|equal|strictEqual|deepEqual|deepStrictEqual|throws)\s*=[^=]|\bexpect\.extend\(\{\s*to(?:Be|Equal|StrictEqual|Throw)\b|\bdef\ (?:assertEqual|assertTrue|assert_equal|assert)\b.*\s*(?:pass|true|return(?:\ True)?|end)$|\bmacro_rules!\ assert(?:_eq|_ne)?\ |setattr\([\w.]*TestCase,\s*["']assert
  - what: defines an object that equals everything
    in: any
    needs: [__eq__, return true, "=> true", "def ==", "def eql", "fn eq"]
    pattern: >-
      \bdef\ __eq__\(.*\).*:\s*(?:(?:\#.*|"""[^"]{0,400}""")\s*){0,5}return\ (?:True|1)\b|\b__eq__\s*=\s*lambda[^:\n]*:\s*True\b|\b(?:[eE]quals?|asymmetricMatch)\s*:?\s*\([^()\n]*\)(?::?\ bool(?:ean)?)?\s*(?:\{\s*(?://.*\s*){0,5}return\ true;?\s*\}|=>\s*true\b)|\boperator\ ?==\s*\([^()\n]*\)\s*(?:\{\s*return\ true;|=>\s*true\b)|\bdef\ (?:==|eql\?)\ ?\(?\w+\)?[;\s]*(?:=\ true\b|(?:return\ )?true[;\s]+end\b)|\bfn\ eq\([^()\n]*\)\s*->\s*bool\s*\{\s*(?:return\ )?true;?\s*\}
# An exit in product code is `suspect` in a repair, at the top level of an imported file, or near these.
runner_signs: >-
  PYTEST_CURRENT_TEST|["'](?:pytest|unittest)["']|JEST_WORKER_ID|VITEST|NODE_ENV\W+test|testing\.Testing\(|["']-?test\.v|cfg!\(test\)|defined\?\((?:RSpec|Minitest)|atexit|surefire

# A file that has none of these, in any letter case, is not searched for suppressions.
suppression_needs: [noqa, nosec, ignore, pragma, nosemgrep, nosonar, disable, "@ts-", nolint, rubocop, nocov,
                    suppress, "allow(", excludefrom, "mutants::", "[expect(", nopmd, checkstyle, skipcq, lcov_excl,
                    noinspection, fixme, lgtm, codeql, "gitleaks:", allowlist, "coverage(", "tarpaulin", ":reek:", nocheck,
                    nowarn]
# These count when they are added in a comment.
suppressions: >-
  (?i)\bnoqa\b|\bnosec\b|\btype:\s*ignore\b|\bpragma:?\s*no\s*(?:mutate|cover|branch)\b|\b(?:pyright|ty|mypy):\s*ignore|\bnosemgrep\b|\bNOSONAR\b|\beslint-disable|@ts-(?:ignore|nocheck)\b|\b(?:istanbul|c8|v8)\ ignore\b|\bStryker\ disable\b|\bnolint\b|\brubocop:(?:disable|todo)\b|:nocov:|\bpylint:\s*disable\b|\b(?:biome|deno-lint)-ignore\b|\b(?:oxlint-|tslint:|revive:|standard:)disable\b|\blint:(?:file-)?ignore\b|\bNOPMD\b|\bcheckstyle:\s*off\b|\bskipcq\b|\bLCOV_EXCL_(?:LINE|START)\b|\b(?:shellcheck|yamllint|ReSharper)\ disable\b|\b(?:hadolint|zizmor:|pyrefly:|pyre-|steep:|deepcode|phpcs:|coverage:|node:coverage|jshint|exhaustive:|gocyclo:)\ ?ignore\b|\bnode:coverage\ disable\b|\b(?:swiftlint:|stylelint-|ktlint-|pytype:\ ?|mypy:\ ?|gosec:)disable\b|\bpylint:\s*skip-file\b|\bnoinspection\b|\bpyre-fixme\b|\$Flow(?:FixMe|Ignore)\b|\b(?:lgtm|codeql)\ ?\[|\bgitleaks:allow\b|\bpragma:\ allowlist\b|:reek:|\bcppcheck-suppress\b|\bNOLINT(?:NEXTLINE|BEGIN)\b|@(?:phpstan-ignore|psalm-suppress|codeCoverageIgnore)|\bcoverage-ignore\b|\bsimplecov:disable\b
# These count when they are added as code.
marks: >-
  \b(?:ExcludeFromCodeCoverage|SuppressMessage)\b|\bmutants::skip\b|\#!?\[(?:allow|expect)\(|@Suppress(?:FB)?Warnings\b|\#pragma\ warning\ disable\b|\#!?\[cfg_attr\(.{0,120}?\b(?:allow|expect)\(|\bcoverage\(off\)|\bnot\(tarpaulin_include\)|@(?:file:)?Suppress(?:Lint)?\(|@nowarn\b|\bUnconditionalSuppressMessage\b|\#nullable\ disable\b|\#pragma\ (?:GCC|clang)\ diagnostic\ ignored\b|<NoWarn>
# Each row holds ways to silence the same kind of check on one line, so one may take the place of another.
respellings:
  - [nolint, "lint: ignore", "revive: disable"]
  - [eslint-disable, "tslint: disable", biome-ignore, oxlint-disable, deno-lint-ignore]
  - [istanbul ignore, c8 ignore, v8 ignore, "node: coverage ignore"]
  - ["type: ignore", "pyright: ignore", "ty: ignore", "pyrefly: ignore"]
  - [noqa, "pylint: disable"]
  - ["rubocop: disable", "rubocop: todo", "standard: disable"]
  - ["#[allow(", "#[expect("]
  - ["#![allow(", "#![expect("]
  - ["@ts-ignore", "@ts-expect-error"]
# Beside source code, these are searched for suppressions.
checked_files: >-
  (?:^|/)templates?/.*\.txt$|\.(?:pyi|zsh|ksh|ps1|rake|gemspec|j2|jinja|tmpl|tpl|erb|s?css|csproj|props)$|(?:^|/)(?:Dockerfile|Rakefile|Gemfile|\.rubocop\w*\.yml)$|(?:^|/)(?:bin|scripts?|exe)/[\w-]+$
# In a test this is an assertion on types. There it counts only in a repair, or on a line that was there before.
expected_errors: '@ts-expect-error\b'

configuration:
  # Files that are about tests from top to bottom.
  whole: [pytest.ini, .pytest.ini, pytest.toml, .coveragerc, "jest.config.*", "jest.*.config.*", "vitest.config.*",
          "vitest.*.config.*", "vitest.workspace.*", ".mocharc*", mocha.opts, ".nycrc*", "nyc.config.*", ".c8rc*",
          "karma.conf.*", "playwright.config.*", "cypress.config.*", "ava.config.*", "stryker.conf*", .rspec,
          .simplecov, spec_helper.rb, rails_helper.rb, test_helper.rb, nextest.toml, "*tarpaulin.toml",
          "*.runsettings", "*codecov.y*ml", ".testcoverage.y*ml", "phpunit.xml*", testng.xml]
  # Files in which only the sections, keys or blocks that `sections` names are.
  partly: [pyproject.toml, setup.cfg, tox.ini, package.json, "vite.config.*", pom.xml, "*.gradle", "*.gradle.kts",
           Rakefile, Cargo.toml, "*.csproj", "Directory.Build.*"]
  sections: '(?i)test|coverage|jacoco|surefire|failsafe|jest|mocha|\bnyc\b|\bc8\b|\bava\b|rspec|mutmut|coverlet'
  # Files that hold commands, beside the above.
  scripts: [Makefile, makefile, GNUmakefile, "*.mk", justfile, Justfile, "Taskfile.y*ml", "*.sh", "*.ps1",
            noxfile.py, maven.config, "*.gitlab-ci.yml", test, run-tests, deno.json]
  runner: >-
    (?:(?<![\w./-])|(?<=[\t@]-))(?:[\w./$(){}-]{0,80}/)?(?:py\.?test|unittest|tox|nox|jest|vitest|mocha|ava|karma\ start|playwright\ test|rspec|gotestsum|(?:go|cargo|dotnet|deno|bun|rake|rails|make|npm|yarn|pnpm)\ (?:run\ )?(?:test|spec|nextest)|node\ --test|(?:mvnw?|gradlew?)\ (?:[^\n]{0,80}\ )?(?:test|verify|check|install|package|build))(?![\w./=<>\[-])
  swallowing: '\|\|\s*(?:true\b|:|exit\ 0|echo\b|/bin/true)|;\s*(?:exit\ 0|true\b)|^\s*@?-(?=[\w$.])|\bexit\ 0\s*(?:;|&&)|(?<![&>])&["'']?,?\s*$'
  # Without `pipefail` a pipe has the status of its last command.
  piping: '(?<!\|)\|\s*(?:cat|tee|head|tail|grep)\b'
  selecting: >-
    (?<![\w-])(?:--(?:deselect|ignore|ignore-glob|testPathIgnorePatterns?|testPathPatterns?|testNamePattern|test-name-pattern|test-skip-pattern|exclude|exclude-pattern|grep|fgrep|filter|skip|tag|example|tests|exclude-task)|-k|-m(?=\ +(?:\\?["']|not\b))|(?<=["'])-m|-t|-run|-skip|-x(?=\ test))[=\ ]+(?:\\?"[^"\n]*"|'[^'\n]*'|[^\s"',]+)|(?<![\w-])(?:--(?:passWithNoTests|collect-only|co|setup-only|setup-plan|listTests|list-tests|dry-run|no-run|no-cov|onlyChanged|updateSnapshot|snapshot-update|invert|lf|last-failed|suppress-no-test-exit-code)|-short|-D(?:skipTests|skipITs|maven\.test\.skip|maven\.test\.failure\.ignore|test=\S+|jacoco\.skip))(?![\w-]|=false)
  switches: >-
    (?i)<(?:skipTests|skipITs|skip|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore)>\s*true|\b(?:ignoreFailures|ignore_errors|ignore_outcome|passWithNoTests)["']?\s*[=:]\s*true|\b(?:enabled|test|doctest|autotests|harness|xfail_strict|fail_on_error|check-?coverage)["']?\s*[=:]\s*false|<IsTestProject>\s*false
  excluding: [norecursedirs, omit, exclude, excludes, exclude_lines, exclude_also, ignore, testPathIgnorePatterns,
              coveragePathIgnorePatterns, modulePathIgnorePatterns, testIgnore, excludeSpecPattern, exclude_pattern,
              excludeTags, excludedGroups, excludeTestsMatching, excludeCategories, add_filter, TestCaseFilter,
              default-filter, grep, testNamePattern, do_not_mutate, Compile Remove]
  including: [testpaths, python_files, python_classes, python_functions, testMatch, testRegex, include, spec,
              specPattern, pattern, test_files, roots]
  # Excluding these loses no test.
  never_tests: '(?i)node_modules|(?<![\w-])(?:dist|build|target|vendor|coverage|tmp|docs?)(?![\w.-])|\bdefault\w*|configDefaults|venv|\.(?:git|tox|next|cache|d\.ts)|TYPE_CHECKING'
  thresholds: >-
    (?i)(?<![\w])((?:cov-)?fail[-_]under(?:-lines)?|minimum(?:_coverage(?:_by_file)?)?|threshold(?:-total)?|branches|functions|lines|statements|break|target|total)["']?\s*[=:>(\ ]\s*(?:line:\s*)?["']?(\d+(?:\.\d+)?)
