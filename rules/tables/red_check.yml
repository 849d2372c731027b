# Path patterns, in any letter case. A change to these and to tests alone is a test-only change.

# They stay as the change has them in every run, since its tests may need a new marker or dependency.
tooling:
  [pytest.ini, .pytest.ini, pytest.toml, tox.ini, noxfile.py, setup.cfg, pyproject.toml, .coveragerc,
   "*requirements*.txt", "*requirements*.in", /requirements/, "constraints*.txt", Pipfile, "*.lock",
   package.json, package-lock.json, pnpm-lock.yaml, "jest.config.*", "vitest.config.*", ".mocharc.*",
   go.mod, go.sum, Cargo.toml, pom.xml, "build.gradle*", Gemfile, .rspec, "phpunit.xml*",
   .gitignore, .gitattributes, .editorconfig, MANIFEST.in, .pre-commit-config.yaml, .gitlab-ci.yml,
   /.gitlab/, /.github/]

prose:
  ["*.md", "*.rst", "*.adoc", /docs/, /doc/, /changelog.d/, /changelog/, /changes/, /news/, newsfragments/,
   /.changeset/, README, README.txt, CHANGELOG, CHANGELOG.txt, CHANGES, CHANGES.txt, NEWS, AUTHORS,
   AUTHORS.txt, CONTRIBUTORS, CONTRIBUTORS.txt, LICENSE, LICENSE.txt]

# pytest does not rebuild an extension from these, so it cannot run the old version.
compiled: ["*.c", "*.cc", "*.cpp", "*.h", "*.hpp", "*.pyx", "*.pxd", "*.rs", "*.f90", "*.cu"]
