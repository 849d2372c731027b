# Model-labelled from each commit's message and diff, without running the gate. One entry is one label; like files share one.
# An extra is real if its mark is implied or unrelated; in the literal reading, described is real too.
random:
  pallets/jinja:
    "90756da7b697": []
    "f8323cf4042a": []
    "989a7db2347d": []
    "90ac7644d0fc": []
    "75894098e0c8": []
    "043c954c26fa": []
    "ff8e2e55e2a1": []
    "ac6131d9b70d": []
    "07c33a5a3c69": []
    "7c90534875ff": []
  jazzband/pip-tools:
    "824ee3f3d540":
      - {kind: config, paths: [.readthedocs.yaml], mark: named}
      - {kind: config, paths: [tox.ini], mark: named}
    "cee88ed249af":
      - {kind: api, paths: [piptools/scripts/compile.py], names: [DEFAULT_REQUIREMENTS_FILE], mark: implied}
    "e8b8ce71268f": []
    "c918f95f952d":
      - {kind: ci, paths: [.github/workflows/ci.yml, .github/workflows/reusable-qa.yml], mark: named}
    "e8982fb4b50a": []
    "e072fb9038e7":
      - {kind: config, paths: [docs/conf.py], mark: described}
    "256dffdd60ca":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: described}
    "5afde7470e9a":
      - {kind: hook, paths: [.pre-commit-config.yaml], mark: named}
    "7234b096484b":
      - {kind: dependency, paths: [docs/requirements.in, docs/requirements.txt], names: [furo, myst-parser, setuptools-scm, sphinx, sphinxcontrib-programoutput], mark: described, doubt: true}
      - {kind: config, paths: [tox.ini], mark: named}
    "4868e8f3c633":
      - {kind: hook, paths: [.pre-commit-config.yaml], mark: implied}
      - {kind: config, paths: [changelog.d/.gitignore], mark: implied}
      - {kind: config, paths: [changelog.d/.towncrier_template.md.jinja], mark: named, doubt: true}
      - {kind: config, paths: [docs/conf.py], mark: implied}
      - {kind: dependency, paths: [docs/requirements.in], names: [click-extra], mark: implied}
      - {kind: config, paths: [towncrier.toml], mark: named}
  tj/commander.js:
    "a72b2dae4259": []
    "83af0fd0488d":
      - {kind: version, paths: [package.json, package-lock.json], mark: named}
    "e0e5b4ef579b": []
    "589d92874c28": []
    "3dd56ef019bf": []
    "d9345731c1e8":
      - {kind: dependency, paths: [package.json], names: ['@types/jest', '@types/node', '@typescript-eslint/eslint-plugin', '@typescript-eslint/parser', eslint], mark: named}
    "a32be0c206ed": []
    "0f129d6dc770": []
    "698aebb4b78a": []
    "06f61bd763f5": []
  mswjs/msw:
    "24875d897b8a": []
    "d35e851faa3d":
      - {kind: config, paths: [package.json], mark: described}
    "54ce91965796": []
    "69a61136f7b6":
      - {kind: dependency, paths: [package.json], names: ['@rollup/plugin-commonjs', '@rollup/plugin-node-resolve', '@types/express', '@types/jest', '@types/node', '@types/node-fetch', '@typescript-eslint/eslint-plugin', '@typescript-eslint/parser', eslint, eslint-config-prettier, eslint-plugin-prettier, fs-extra, html-webpack-plugin, husky, rollup, ts-loader, webpack-dev-server], mark: named}
    "b1ec16730f7a": []
    "8647984894a2": []
    "53a2aee3d686": []
    "f8dc874a236a": []
    "abbd57845730": []
    "710f7ec5428d":
      - {kind: ci, paths: [.github/workflows/release.yml], mark: described}
  rs/zerolog:
    "4f50ae2ed060":
      - {kind: dependency, paths: [go.mod], names: [github.com/pkg/errors], mark: named}
      - {kind: binary, paths: [pretty.png], mark: named}
    "195fd3d7c6c4": []
    "55aaf043cf4d": []
    "56a970de5102": []
    "dabc72c15b2a": []
    "54ebf468e54c": []
    "ded037b89af7": []
    "9d194eb6f50e": []
    "c8e50a60433f": []
    "54097431850e": []
  pressly/goose:
    "c587f982986c": []
    "d90fb4f85997":
      - {kind: ci, paths: [.github/workflows/ci.yaml], mark: described}
    "647b09602a31": []
    "fe14d0a1f54e":
      - {kind: whitespace, paths: [main.go], mark: unrelated}
    "3fade11d08db": []
    "732e82d14ff6":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: named}
    "fff58a44df76": []
    "5c84746880c3": []
    "e4c76971238d": []
    "432a6ac0f81d":
      - {kind: dependency, paths: [go.mod], names: [github.com/ClickHouse/clickhouse-go/v2, github.com/ydb-platform/ydb-go-sdk/v3, modernc.org/sqlite], mark: named}
  jqno/equalsverifier:
    "aca1b50329f2": []
    "8d41696d7dde": []
    "5516133c4ff8":
      - {kind: dependency, paths: [equalsverifier-aggregator/pom.xml], names: [equalsverifier-test-kotlin, equalsverifier-test-jpms], mark: named}
    "d6171be5106f": []
    "5bca54c641e5": []
    "18f71790e7e5": []
    "75763a83eb03":
      - {kind: api, paths: [equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/reflection/instantiation/PrefabValueProvider.java], names: [PrefabValueProvider], mark: named}
    "f41452a2963e":
      - {kind: config, paths: [jreleaser.yml], mark: named}
    "3776c4346d96": []
    "28cc395e1d49":
      - {kind: config, paths: [equalsverifier-test-kotlin/pom.xml], mark: named}
  auth0/java-jwt:
    "a043f0284389": []
    "724cae8618bc":
      - {kind: dependency, paths: [lib/build.gradle], names: [jackson-databind], mark: named}
      - {kind: config, paths: [lib/build.gradle], mark: described}
      - {kind: config, paths: [.gitignore], mark: described, doubt: true}
      - {kind: config, paths: [local.properties], mark: described, doubt: true}
    "603e2b738f18":
      - {kind: whitespace, paths: [README.md], mark: described}
    "82548a6e7b69": []
    "18c17109cd8a": []
    "05c925edc68e":
      - {kind: api, paths: [lib/src/main/java/com/auth0/jwt/impl/PublicClaims.java], names: [PublicClaims], mark: implied}
    "67df3d476024":
      - {kind: whitespace, paths: [lib/src/main/java/com/auth0/jwt/exceptions/InvalidClaimException.java], mark: unrelated, doubt: true}
    "9f7eaa49384e":
      - {kind: ci, paths: [.circleci/config.yml], mark: named}
    "6ffa7032d26e": []
    "3840a1eaf07e":
      - {kind: dependency, paths: [lib/build.gradle], names: [jackson-databind], mark: named, doubt: true}
  jwt/ruby-jwt:
    "4cf57b48709c": []
    "f21761b1bed1":
      - {kind: whitespace, paths: [spec/integration/readme_examples_spec.rb, spec/jwk/decode_with_jwk_spec.rb, spec/jwk/rsa_spec.rb, spec/jwt_spec.rb, spec/x5c_key_finder_spec.rb], mark: described}
      - {kind: ci, paths: [.github/workflows/test.yml], mark: implied}
      - {kind: config, paths: [.reek.yml], mark: implied}
      - {kind: config, paths: [.rubocop.yml, .rubocop_todo.yml], mark: described, doubt: true}
      - {kind: config, paths: [.sourcelevel.yml], mark: named}
      - {kind: dependency, paths: [ruby-jwt.gemspec], names: [reek], mark: implied}
    "c910a405d8cf": []
    "aaf774dccede":
      - {kind: ci, paths: [.github/workflows/test.yml], mark: described, doubt: true}
    "42f905c7fb73": []
    "7881355828a2": []
    "39e5f043d331":
      - {kind: ci, paths: [.github/workflows/push_gem.yml], mark: named}
    "04cc6a85d760": []
    "63195f81bfda":
      - {kind: config, paths: [Manifest], mark: described}
    "b554097275c9": []
  bblimke/webmock:
    "fc03c892a17c": []
    "06c3179b219b":
      - {kind: version, paths: [lib/webmock/version.rb], mark: named}
    "90e7ed839804": []
    "6f62fb75e79a": []
    "ece01dcaad02": []
    "a6099c97b3b9":
      - {kind: whitespace, paths: [lib/webmock/rspec/matchers/webmock_matcher.rb], mark: named}
    "1ba1dc471f2c":
      - {kind: version, paths: [lib/webmock/version.rb], mark: named}
    "4a066863f8c2": []
    "226c4cdbabb6": []
    "2cb15ebe23f8":
      - {kind: dependency, paths: [webmock.gemspec], names: [mutex_m], mark: named}
  tokio-rs/bytes:
    "9eb5bd50b825":
      - {kind: version, paths: [Cargo.toml], mark: named}
    "baaf12d22a84": []
    "b9ccd2a8666f": []
    "3f9b7f6d46a9": []
    "6a3d20bb8d72": []
    "d5610062905e": []
    "b42d94c33baa": []
    "ae9991f3ba4f": []
    "ced050730c7a": []
    "bc4a6d56f4e1": []
  rust-itertools/itertools:
    "3d7559822685": []
    "a17ad037ea6c": []
    "13aa10e27a6b": []
    "c5bf4a103186": []
    "5d22f45e567a": []
    "5f401bbbe83c": []
    "050020bd018c": []
    "f6bd955018c6": []
    "3c93bb53abd4": []
    "451c72a566ca": []
  jbogard/MediatR:
    "308095d77331": []
    "ffa88f051aa0":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: unrelated, doubt: true}
    "49f9821547db":
      - {kind: dependency, paths: [src/MediatR/MediatR.csproj], names: [MediatR.Contracts], mark: named}
      - {kind: dependency, paths: [samples/MediatR.Examples.AspNetCore/MediatR.Examples.AspNetCore.csproj, test/MediatR.Benchmarks/MediatR.Benchmarks.csproj], names: [MediatR.Extensions.Microsoft.DependencyInjection], mark: implied}
    "e611b1bcc00b": []
    "926dbbf49f92":
      - {kind: ci, paths: [appveyor.yml], mark: named}
    "7104c844958e":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: described, doubt: true}
    "fc878083df61": []
    "0f0ffe0c93f9": []
    "2aba8ccd981c": []
    "abb6de54fb22": []
  shouldly/shouldly:
    "86ad3adaa763": []
    "486b35900077": []
    "376f6fcea89e": []
    "ee44ff5602ad": []
    "6482bb9a9102": []
    "f44f1ef8c5ab": []
    "aa7ebbb9d935": []
    "c78d6911af69":
      - {kind: config, paths: [build/rakelib/package.rake], mark: implied, doubt: true}
    "e1c7bf300b39": []
    "9fe2d5915452": []
mixed:
  pallets/jinja:
    "4fa37123b93c":
      - {kind: api, paths: [jinja2/parser.py], names: [Parser.parse_add, Parser.parse_sub, Parser.parse_mul, Parser.parse_div, Parser.parse_floordiv, Parser.parse_mod], mark: implied}
    "74bd64e56387": []
    "4ec93a454b9b":
      - {kind: config, paths: [MANIFEST.in], mark: unrelated}
      - {kind: version, paths: [src/jinja/__init__.py], mark: implied, doubt: true}
      - {kind: api, paths: [src/jinja/runtime.py], names: [exported], mark: unrelated, doubt: true}
    "004476c22b80":
      - {kind: ci, paths: [.github/workflows/tests.yaml], mark: described}
      - {kind: hook, paths: [.pre-commit-config.yaml], mark: described, doubt: true}
      - {kind: dependency, paths: [requirements/build.txt, requirements/dev.txt, requirements/docs.txt, requirements/tests.in, requirements/tests.txt, requirements/tests37.in, requirements/tests37.txt, requirements/typing.txt], names: [trio, pytest, build, sphinx, mypy, tox, pre-commit, pip-tools, pallets-sphinx-themes, sphinx-issues], mark: named}
      - {kind: config, paths: [tox.ini], mark: named}
    "09f8b2b2d1cf":
      - {kind: version, paths: [jinja2/__init__.py, setup.py], mark: named}
    "d67f0fd4cc2a": []
    "516f45b06054":
      - {kind: config, paths: [setup.cfg], mark: described, doubt: true}
    "40bc44c99439": []
    "0020a477dbd2": []
    "e2357fad71ce":
      - {kind: binary, paths: [tests/res/package.zip], mark: described, doubt: true}
    "3fadee01b712":
      - {kind: hook, paths: [.pre-commit-config.yaml], mark: described, doubt: true}
      - {kind: dependency, paths: [requirements/dev.txt, requirements/docs.txt, requirements/tests.txt, requirements/typing.txt], names: [build, pip-compile-multi, pip-tools, pre-commit, tox, sphinx, pallets-sphinx-themes, pytest, mypy], mark: named}
    "c4c4088945a2":
      - {kind: version, paths: [jinja2/__init__.py, setup.py], mark: named}
    "ac9dbfcf504e":
      - {kind: api, paths: [src/jinja2/ext.py], names: [WithExtension, AutoEscapeExtension, with_, autoescape], mark: described}
    "d62f0500a70a":
      - {kind: api, paths: [jinja2/tests.py], names: [test_equalto, test_greaterthan, test_lessthan], mark: implied}
    "04126f9e49d1":
      - {kind: api, paths: [src/jinja2/utils.py], names: [unicode_urlencode], mark: named}
    "6c733602ac1b":
      - {kind: api, paths: [src/jinja2/environment.py], names: [fail_for_missing_callable], mark: implied}
  jazzband/pip-tools:
    "256adeb48e29":
      - {kind: config, paths: [docs/conf.py], mark: implied, doubt: true}
      - {kind: config, paths: [docs/pkg/.gitignore], mark: implied}
      - {kind: dependency, paths: [docs/requirements.in], names: [sphinxcontrib-apidoc], mark: implied}
    "55f1d87382ad":
      - {kind: ci, paths: [.appveyor.yml, .github/workflows/ci.yml, .travis.yml], mark: implied, doubt: true}
      - {kind: dependency, paths: [setup.cfg], names: [pip], mark: named}
      - {kind: config, paths: [tox.ini], mark: implied, doubt: true}
      - {kind: api, paths: [piptools/_compat/__init__.py, piptools/_compat/pip_compat.py], names: [BAR_TYPES], mark: described, doubt: true}
    "55ceda567c32":
      - {kind: ci, paths: [.appveyor.yml, .github/workflows/ci.yml], mark: implied}
      - {kind: config, paths: [tox.ini], mark: implied}
    "1ce43d59c9c3":
      - {kind: ci, paths: [.github/workflows/cron.yml, .github/workflows/qa.yml], mark: described}
    "f27839c1d391":
      - {kind: config, paths: [setup.cfg], mark: named}
    "d05b88e86585":
      - {kind: config, paths: [pyproject.toml], mark: named}
      - {kind: config, paths: [tox.ini], mark: implied, doubt: true}
    "b9979513822f":
      - {kind: config, paths: [docs/conf.py], mark: implied}
    "d60d4169ec70":
      - {kind: ci, paths: [.appveyor.yml, .travis.yml], mark: implied}
      - {kind: config, paths: [tox.ini], mark: implied}
    "7d1393dd26cb":
      - {kind: dependency, paths: [src/pip-tools], names: [src/pip-tools], mark: unrelated}
    "9aa6ec4598ff":
      - {kind: api, paths: [piptools/utils.py], names: [get_click_dest_for_option], mark: implied}
      - {kind: config, paths: [tox.ini], mark: unrelated}
    "af7f6ef02f83":
      - {kind: config, paths: [pyproject.toml], mark: implied, doubt: true}
    "09e6f5d8f9dd":
      - {kind: dependency, paths: [setup.cfg], names: [click], mark: named}
      - {kind: api, paths: [piptools/_compat/__init__.py, piptools/_compat/click.py], names: [IS_CLICK_VER_8_PLUS, CLICK_MAJOR_VERSION], mark: described, doubt: true}
      - {kind: api, paths: [piptools/scripts/compile.py, piptools/scripts/sync.py], names: [version_option_kwargs], mark: implied, doubt: true}
    "c0b33e7f2224":
      - {kind: api, paths: [piptools/utils.py], names: [full_groupby], mark: implied}
    "21d56e46a0d9":
      - {kind: api, paths: [piptools/utils.py], names: [name_from_req], mark: named}
    "264cc840b4f2":
      - {kind: api, paths: [piptools/repositories/pypi.py], names: [PyPIRepository.build_dir, PyPIRepository.source_dir], mark: described, doubt: true}
      - {kind: api, paths: [piptools/repositories/base.py, piptools/repositories/local.py, piptools/repositories/pypi.py], names: [BaseRepository.freshen_build_caches, LocalRequirementsRepository.freshen_build_caches, PyPIRepository.freshen_build_caches], mark: implied, doubt: true}
    "df69144080f4":
      - {kind: api, paths: [piptools/_compat/pip_compat.py], names: [do_import], mark: named, doubt: true}
      - {kind: api, paths: [piptools/_compat/pip_compat.py, piptools/_compat/__init__.py], names: [InstallRequirement, InstallationCandidate, parse_requirements, RequirementSet, user_cache_dir, FAVORITE_HASH, path_to_url, url_to_path, PackageFinder, FormatControl, InstallCommand, Wheel, cmdoptions, get_installed_distributions, PyPI, stdlib_pkgs, DEV_PKGS, Link, Session, Resolver, WheelCache, install_req_from_line, install_req_from_editable, normalize_path], mark: described, doubt: true}
  tj/commander.js:
    "2a2165584e5a":
      - {kind: version, paths: [package.json], mark: named}
    "384f17b7660d":
      - {kind: config, paths: [tsconfig.json], mark: implied}
    "26594fbec7de":
      - {kind: dependency, paths: [package-lock.json], names: [package-lock.json], mark: unrelated}
    "8e75320e6b3f":
      - {kind: dependency, paths: [package.json], names: [sinon], mark: implied}
      - {kind: whitespace, paths: [Readme.md], mark: described, doubt: true}
    "8f2a305136df": []
    "469acc95d15b":
      - {kind: dependency, paths: [package.json], names: ['@types/jest', '@types/node', '@typescript-eslint/eslint-plugin', eslint, eslint-config-standard, eslint-plugin-import, eslint-plugin-jest, eslint-plugin-node, eslint-plugin-promise, eslint-plugin-standard, jest, standard, typescript], mark: named}
    "3fa29f7047a3":
      - {kind: config, paths: [.gitattributes], mark: described}
      - {kind: ci, paths: [.github/workflows/tests.yml], mark: described}
    "3a3ddf7e146c":
      - {kind: ci, paths: [.travis.yml], mark: unrelated}
    "02b40ecbfa0f":
      - {kind: dependency, paths: [package.json], names: [tsd], mark: named}
      - {kind: config, paths: [package.json], mark: described}
      - {kind: config, paths: [tsconfig.json], mark: implied, doubt: true}
    "57e9d986ac63":
      - {kind: whitespace, paths: [examples/description, examples/help, examples/custom-help, examples/defaults, examples/express, examples/pm-install], mark: described}
    "66dfb8c624c8":
      - {kind: dependency, paths: [package.json], names: [typescript], mark: named, doubt: true}
      - {kind: dependency, paths: [package.json], names: ['@types/node'], mark: implied}
      - {kind: config, paths: [package.json], mark: implied, doubt: true}
      - {kind: config, paths: [tsconfig.json], mark: implied, doubt: true}
    "b1b7acab92b1": []
    "4788f703fea0": []
    "14edbca77567":
      - {kind: api, paths: [index.js], names: [createCommand, createArgument, createOption], mark: described}
    "373f660f6feb":
      - {kind: api, paths: [lib/help.js], names: [stripColor], mark: described, doubt: true}
    "09244af7ab71":
      - {kind: api, paths: [lib/option.js], names: [splitOptionFlags], mark: implied}
      - {kind: dependency, paths: [package.json], names: [eslint-config-standard-with-typescript], mark: unrelated}
  mswjs/msw:
    "5c6d6d62c8ba":
      - {kind: dependency, paths: [package.json], names: [express, '@types/express'], mark: named}
    "df517996fc6f":
      - {kind: dependency, paths: [package.json], names: [page-with], mark: implied}
    "85bdd82dfe4c":
      - {kind: dependency, paths: [package.json], names: [chalk, picocolors], mark: named}
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: unrelated}
      - {kind: config, paths: [tsup.config.ts], mark: described, doubt: true}
    "a6c419c87760":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: described}
      - {kind: config, paths: [package.json], mark: implied}
      - {kind: config, paths: [test/e2e/vitest.config.mts, test/node/vitest.config.mts], mark: implied}
      - {kind: config, paths: [test/e2e/tsconfig.json, test/node/tsconfig.json], mark: implied}
    "fbea74294075":
      - {kind: dependency, paths: [package.json], names: [page-with], mark: named}
    "ee44fab147c8":
      - {kind: config, paths: [browser/package.json], mark: described}
    "2a17ab9f35ac":
      - {kind: dependency, paths: [package.json], names: [headers-utils], mark: named}
      - {kind: api, paths: [src/utils/headersToArray.ts, src/utils/headersToObject.ts], names: [headersToArray, headersToObject, HeadersObject], mark: described, doubt: true}
    "3902b8c216b2":
      - {kind: config, paths: [package.json], mark: named}
      - {kind: config, paths: [test/typings/tsconfig.4.7.json, test/typings/tsconfig.4.8.json, test/typings/tsconfig.json], mark: named}
    "f515392e5f52":
      - {kind: dependency, paths: [package.json], names: [headers-utils], mark: unrelated, doubt: true}
    "69033b166817":
      - {kind: config, paths: [.eslintrc.js], mark: described, doubt: true}
    "82ab765c44e8":
      - {kind: dependency, paths: [package.json], names: ['@mswjs/interceptors'], mark: implied}
    "33bf74af3128":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: named}
    "79ed5a4f5db9":
      - {kind: api, paths: [src/utils/resolveRelativeUrl.ts, src/utils/getAbsoluteUrl.ts], names: [resolveRelativeUrl], mark: named}
    "71aa2128e21d":
      - {kind: api, paths: [src/utils/internal/multipartParse.ts, src/utils/internal/parseMultipartData.ts], names: [multipartParse], mark: named}
    "b3d165d16b70":
      - {kind: api, paths: [src/utils/worker/handleRequestWith.ts, src/utils/worker/createRequestListener.ts], names: [handleRequestWith], mark: named}
    "eaa01d0578d1":
      - {kind: api, paths: [src/utils/isNodeProcess.ts], names: [isNode], mark: implied, doubt: true}
  rs/zerolog:
    "fe394c81ceed":
      - {kind: dependency, paths: [go.mod], names: [github.com/zenazn/goji], mark: named}
    "f115bfade51e":
      - {kind: binary, paths: [pretty.png], mark: implied}
    "665519c4da50":
      - {kind: dependency, paths: [go.mod], names: [github.com/mattn/go-colorable], mark: implied}
    "be4b7c147494":
      - {kind: ci, paths: [.travis.yml], mark: named}
    "7a3aa8746f6f":
      - {kind: ci, paths: [.travis.yml], mark: unrelated, doubt: true}
    "e26050b2a31a":
      - {kind: ci, paths: [.travis.yml], mark: implied, doubt: true}
    "025f9f181924":
      - {kind: dependency, paths: [go.mod], names: [github.com/coreos/go-systemd/v22], mark: named}
    "2ed2f2c97448":
      - {kind: binary, paths: [pretty.png], mark: described}
    "2a07580c2735":
      - {kind: dependency, paths: [go.mod], names: [github.com/coreos/go-systemd, github.com/pkg/errors, github.com/rs/xid, github.com/zenazn/goji, golang.org/x/tools], mark: unrelated}
      - {kind: config, paths: [go.mod], mark: unrelated, doubt: true}
    "96f91bb4f5da":
      - {kind: binary, paths: [pretty.png], mark: implied}
      - {kind: config, paths: [.gitignore], mark: unrelated}
      - {kind: api, paths: [console.go], names: [LevelWidth], mark: implied}
    "e05605c21503":
      - {kind: dependency, paths: [go.mod], names: [github.com/coreos/go-systemd, github.com/coreos/go-systemd/v22], mark: named}
      - {kind: config, paths: [go.mod], mark: implied, doubt: true}
    "6d6350a51143":
      - {kind: ci, paths: [.travis.yml], mark: implied}
    "bf4b44614c4f":
      - {kind: api, paths: [context.go, event.go], names: [Context.DurInt, Event.DurInt], mark: implied, doubt: true}
    "1c6d99b45538": []
    "3f54be87164b":
      - {kind: api, paths: [ctx.go], names: [FromContext], mark: implied}
    "f2cc3cf8b70a": []
  pressly/goose:
    "7bca6f6bd87b": []
    "52fd4119d6d3":
      - {kind: dependency, paths: [go.mod], names: [github.com/libsql/libsql-client-go, github.com/tursodatabase/libsql-client-go], mark: named}
    "1c152152a1d0":
      - {kind: dependency, paths: [go.mod], names: [github.com/avast/retry-go/v4, github.com/denisenkom/go-mssqldb, github.com/jackc/pgx/v4, modernc.org/sqlite], mark: named}
    "cc7f02265a62":
      - {kind: dependency, paths: [go.mod], names: [github.com/mattn/go-sqlite3, modernc.org/sqlite], mark: named}
    "d133095bcc8c":
      - {kind: config, paths: [.gitignore], mark: implied}
    "53080f4ad9a0":
      - {kind: config, paths: [Makefile], mark: described}
    "0d1296b2bbb3":
      - {kind: dependency, paths: [go.mod], names: [github.com/denisenkom/go-mssqldb, github.com/microsoft/go-mssqldb], mark: named}
    "4a10c2c400c8":
      - {kind: dependency, paths: [go.mod], names: [github.com/matryer/is], mark: named}
      - {kind: dependency, paths: [go.mod], names: [github.com/denisenkom/go-mssqldb, github.com/lib/pq, github.com/ory/dockertest/v3, modernc.org/sqlite], mark: unrelated}
    "f3d569f61bc6":
      - {kind: dependency, paths: [go.mod], names: [github.com/pkg/errors], mark: named}
    "d9fa72578ab4":
      - {kind: dependency, paths: [go.mod], names: [github.com/ydb-platform/ydb-go-sdk/v3], mark: implied}
    "1f0759947f01":
      - {kind: config, paths: [.gitignore], mark: named}
    "fd1ba04fc8b7":
      - {kind: config, paths: [Dockerfile.local], mark: unrelated}
    "261b46c60fbc": []
    "9ba828de25ac":
      - {kind: api, paths: [log.go], names: [Logger.Fatal, Logger.Print, Logger.Println], mark: described}
    "59f7a561cb12": []
    "41c7fe5cfd22":
      - {kind: api, paths: [lib/goose/dbconf.go], names: [NewDBDriver], mark: named}
  jqno/equalsverifier:
    "cd63b7cb3742":
      - {kind: dependency, paths: [equalsverifier-test-jpms/pom.xml], names: [mockito-core], mark: named}
      - {kind: dependency, paths: [equalsverifier-test-jpms/pom.xml], names: [equalsverifier-testhelpers], mark: implied}
      - {kind: config, paths: [equalsverifier-test-jpms/pom.xml], mark: implied, doubt: true}
    "215fcb2eb62b":
      - {kind: config, paths: [pom.xml], mark: unrelated, doubt: true}
    "e4feb40514a5":
      - {kind: config, paths: [build/eclipse-formatter-config.xml], mark: described}
      - {kind: whitespace, paths: [equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/checkers/ExamplesChecker.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/checkers/HierarchyChecker.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/checkers/MapEntryHashCodeRequirementChecker.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/checkers/fieldchecks/MutableStateFieldCheck.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/checkers/fieldchecks/NullPointerExceptionFieldCheck.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/checkers/fieldchecks/ReflexivityFieldCheck.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/checkers/fieldchecks/SignificantFieldCheck.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/checkers/fieldchecks/TransitivityFieldCheck.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/exceptions/MockitoException.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/reflection/RecordProbe.java, equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/util/Validations.java], mark: described}
    "14c951211e8d":
      - {kind: dependency, paths: [pom.xml], names: [jakarta.annotation-api], mark: named}
    "4b1e443c1911":
      - {kind: config, paths: [equalsverifier-release-nodep/pom.xml], mark: implied, doubt: true}
      - {kind: config, paths: [equalsverifier-release-nodep/src/main/assembly/assembly.xml], mark: named, doubt: true}
    "9f05067cb652":
      - {kind: dependency, paths: [pom.xml], names: [prettier-java], mark: named}
      - {kind: whitespace, paths: [equalsverifier-17/src/test/java/nl/jqno/equalsverifier/integration/extended_contract/SealedTypesTest.java], mark: described, doubt: true}
    "9785c1dadc6e":
      - {kind: dependency, paths: [equalsverifier-core/pom.xml], names: [kotlin-stdlib, kotlin-reflect], mark: implied, doubt: true}
    "30d62f7f20bf":
      - {kind: dependency, paths: [equalsverifier-release-nodep/pom.xml], names: [joda-time, guava], mark: named}
      - {kind: config, paths: [equalsverifier-release-nodep/pom.xml], mark: described, doubt: true}
    "882a475e93da":
      - {kind: dependency, paths: [equalsverifier-test-kotlin/pom.xml], names: [equalsverifier-testhelpers], mark: implied}
    "ee584567b159":
      - {kind: dependency, paths: [equalsverifier-release-main/pom.xml, equalsverifier-release-nodep/pom.xml], names: [equalsverifier-21], mark: named}
    "b598e39c025a":
      - {kind: dependency, paths: [equalsverifier-test-jpms/pom.xml], names: [junit-jupiter, assertj-core, maven-surefire-plugin], mark: implied}
      - {kind: config, paths: [pom.xml, equalsverifier-test-jpms/pom.xml], mark: implied, doubt: true}
    "ffa59a98a685":
      - {kind: dependency, paths: [equalsverifier-core/pom.xml, equalsverifier-release-main/pom.xml, equalsverifier-release-nodep/pom.xml, equalsverifier-test-mockito/pom.xml, pom.xml], names: [mockito-core], mark: named}
      - {kind: dependency, paths: [equalsverifier-test-mockito/pom.xml], names: [junit-jupiter, assertj-core], mark: implied}
      - {kind: config, paths: [pom.xml], mark: described, doubt: true}
    "81a09a400db0":
      - {kind: api, paths: [equalsverifier-test-jpms/src/main/java/nl/jqno/equalsverifier/jpms/nonreflectable/NonReflectable.java, equalsverifier-test-jpms/src/main/java/nl/jqno/equalsverifier/jpms/inaccessible/JpmsInaccessible.java], names: [NonReflectable], mark: described, doubt: true}
    "01ebab406772":
      - {kind: api, paths: [equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/reflection/ConditionalInstantiator.java], names: [ConditionalInstantiator], mark: named}
    "486c14464f1e":
      - {kind: api, paths: [equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/testhelpers/TestValueProviders.java], names: [TestValueProviders.INTS, TestValueProviders.STRINGS, TestValueProviders.simple], mark: described}
    "a3076bfe524d":
      - {kind: api, paths: [equalsverifier-core/src/main/java/nl/jqno/equalsverifier/internal/reflection/Util.java], names: [Util.objects], mark: implied}
  auth0/java-jwt:
    "8eb36118ec62":
      - {kind: dependency, paths: [lib/build.gradle], names: [concurrentunit], mark: implied}
      - {kind: config, paths: [lib/build.gradle], mark: unrelated, doubt: true}
    "fef3ccf0e03b":
      - {kind: dependency, paths: [lib/build.gradle], names: [bcprov-jdk15on, junit, concurrentunit, java-hamcrest, hamcrest, mockito-core], mark: named}
      - {kind: config, paths: [lib/build.gradle], mark: implied}
    "bb5b897b2564":
      - {kind: ci, paths: [.circleci/config.yml, circle.yml], mark: named}
    "6451016a7d9c":
      - {kind: ci, paths: [.travis.yml], mark: described}
    "19c5dc4f7864":
      - {kind: whitespace, paths: [.gitignore], mark: unrelated, doubt: true}
    "6c6346937c61":
      - {kind: config, paths: [lib/build.gradle], mark: implied, doubt: true}
    "a18955bb99bf":
      - {kind: dependency, paths: [lib/build.gradle], names: [jackson-databind], mark: unrelated, doubt: true}
    "b6a9a034b3ce":
      - {kind: config, paths: [.codecov.yml], mark: unrelated}
    "918ec0bdecfb":
      - {kind: dependency, paths: [lib/build.gradle], names: [bcprov-jdk15on], mark: implied}
    "064a01ebfa5b":
      - {kind: config, paths: [.gitignore], mark: unrelated}
      - {kind: dependency, paths: [lib/build.gradle], names: [bcprov-jdk15on], mark: named, doubt: true}
      - {kind: dependency, paths: [lib/build.gradle], names: [hamcrest-library, java-hamcrest], mark: unrelated, doubt: true}
    "b29626229afc":
      - {kind: config, paths: [lib/build.gradle], mark: unrelated}
    "ecdc9f8dc365":
      - {kind: dependency, paths: [lib/build.gradle], names: [jackson-databind, commons-codec, concurrentunit, mockito-core], mark: named}
    "9245f49fea7b":
      - {kind: api, paths: [lib/src/main/java/com/auth0/jwt/interfaces/Clock.java], names: [Clock], mark: named}
    "7760b2d08bb9":
      - {kind: api, paths: [lib/src/main/java/com/auth0/jwt/JWT.java, lib/src/main/java/com/auth0/jwt/interfaces/JWT.java], names: [JWT.isExpired], mark: implied}
      - {kind: api, paths: [lib/src/main/java/com/auth0/jwt/JWTVerifier.java], names: [Verification.withExpiresAt, Verification.withNotBefore, Verification.withIssuedAt], mark: described, doubt: true}
    "9a825f8605a5":
      - {kind: api, paths: [lib/src/main/java/com/auth0/jwtdecodejava/impl/MissingClaim.java, lib/src/main/java/com/auth0/jwtdecodejava/impl/BaseClaim.java], names: [MissingClaim], mark: named}
      - {kind: api, paths: [lib/src/main/java/com/auth0/jwtdecodejava/interfaces/Claim.java], names: [Claim.isMissing], mark: implied, doubt: true}
      - {kind: api, paths: [lib/src/main/java/com/auth0/jwtdecodejava/impl/ClaimImpl.java, lib/src/main/java/com/auth0/jwtdecodejava/impl/HeaderImpl.java, lib/src/main/java/com/auth0/jwtdecodejava/impl/PayloadImpl.java], names: [ClaimImpl, HeaderImpl, PayloadImpl], mark: unrelated}
    "252549865364":
      - {kind: api, paths: [lib/src/main/java/com/auth0/jwt/JWTVerifier.java], names: [Verification.acceptTimeDelta], mark: described}
  jwt/ruby-jwt:
    "8aa68fc79a7c":
      - {kind: dependency, paths: [Gemfile], names: [multi_json], mark: named}
      - {kind: dependency, paths: [Gemfile], names: [json], mark: described}
      - {kind: config, paths: [Rakefile], mark: described, doubt: true}
    "0fbb722afeda":
      - {kind: dependency, paths: [ruby-jwt.gemspec], names: [codacy-coverage], mark: named}
    "c14d70b7ffa1":
      - {kind: dependency, paths: [ruby-jwt.gemspec], names: [openssl], mark: named}
    "c490860b1281": []
    "b94ad68c340b":
      - {kind: ci, paths: [.github/workflows/test.yml], mark: implied}
    "b478722acee3":
      - {kind: ci, paths: [.github/workflows/coverage.yml, .github/workflows/test.yml], mark: described, doubt: true}
      - {kind: config, paths: [.simplecov], mark: implied, doubt: true}
      - {kind: config, paths: [Rakefile], mark: unrelated}
    "38039ca7b297":
      - {kind: config, paths: [.rubocop_todo.yml], mark: implied}
    "1d5666d7767e":
      - {kind: whitespace, paths: [lib/jwt.rb, lib/jwt/encode.rb, lib/jwt/error.rb], mark: described}
    "17f32bc98242":
      - {kind: config, paths: [.rubocop.yml, .rubocop_todo.yml], mark: named}
    "f66e7a8a6f7d":
      - {kind: ci, paths: [.github/workflows/test.yml], mark: implied, doubt: true}
      - {kind: config, paths: [.rubocop.yml], mark: described}
      - {kind: dependency, paths: [gemfiles/openssl.gemfile], names: [openssl], mark: named}
      - {kind: api, paths: [lib/jwt/error.rb], names: [RequiredDependencyError], mark: described}
    "54744fa62e7a":
      - {kind: dependency, paths: [ruby-jwt.gemspec], names: [codeclimate-test-reporter], mark: named}
      - {kind: dependency, paths: [ruby-jwt.gemspec], names: [simplecov, simplecov-json], mark: implied}
    "1bc53bd41dfa":
      - {kind: dependency, paths: [ruby-jwt.gemspec], names: [json], mark: named}
    "9251b318f6e0":
      - {kind: api, paths: [lib/jwt/claims_validator.rb], names: [INTEGER_CLAIMS], mark: implied}
    "97bdf8b9392d":
      - {kind: api, paths: [lib/jwt.rb], names: [secure_compare], mark: named}
      - {kind: api, paths: [lib/jwt.rb], names: [verify_rsa, verify_ecdsa, verify_signature, verify_signature_algo, raw_to_asn1], mark: described, doubt: true}
    "9621d8c6e782":
      - {kind: api, paths: [lib/jwt/claims.rb, lib/jwt/claims/numeric.rb, lib/jwt/claims_validator.rb, lib/jwt/jwa.rb, lib/jwt/verify.rb], names: [Claims.verify!, Compat, Numeric.verify!, ClaimsValidator, JWA.create, Verify], mark: described}
    "53afd8741362":
      - {kind: whitespace, paths: [spec/jwt_spec.rb], mark: implied, doubt: true}
  bblimke/webmock:
    "7f596cd093b8":
      - {kind: version, paths: [lib/webmock/version.rb], mark: named}
      - {kind: config, paths: [webmock.gemspec], mark: implied, doubt: true}
    "7ff740de7bd6":
      - {kind: dependency, paths: [webmock.gemspec], names: [excon], mark: named}
    "77577df6482c":
      - {kind: ci, paths: [.travis.yml], mark: described, doubt: true}
      - {kind: config, paths: [webmock.gemspec], mark: described}
      - {kind: dependency, paths: [webmock.gemspec], names: [addressable, http], mark: described, doubt: true}
    "662381b7c004":
      - {kind: dependency, paths: [Gemfile], names: [minitest_tu_shim], mark: unrelated}
    "b66cfcdc3e24":
      - {kind: dependency, paths: [Gemfile], names: [curb], mark: implied, doubt: true}
      - {kind: dependency, paths: [webmock.gemspec], names: [simplecov], mark: implied, doubt: true}
      - {kind: api, paths: [lib/webmock/http_lib_adapters/curb_adapter.rb], names: [http_patch, patch, patch_data=], mark: described, doubt: true}
    "e2369ac7a8fb":
      - {kind: dependency, paths: [webmock.gemspec], names: [excon], mark: named}
    "803796cc8b86":
      - {kind: dependency, paths: [webmock.gemspec], names: [hashdiff], mark: named}
    "4764f8d6cd3b":
      - {kind: ci, paths: [.travis.yml], mark: described, doubt: true}
      - {kind: config, paths: [webmock.gemspec], mark: described}
      - {kind: dependency, paths: [webmock.gemspec], names: [addressable, http], mark: described, doubt: true}
    "162136153df3":
      - {kind: dependency, paths: [webmock.gemspec], names: [curb], mark: named}
    "a56577e17d30":
      - {kind: dependency, paths: [webmock.gemspec], names: [patron], mark: named}
    "c228536883c6":
      - {kind: ci, paths: [.github/workflows/CI.yml], mark: implied}
    "088ed6aff1ce":
      - {kind: dependency, paths: [Gemfile], names: [minitest_tu_shim], mark: implied}
    "78e2c2813958":
      - {kind: api, paths: [lib/webmock/http_lib_adapters/net_http.rb], names: [common_initialize], mark: implied, doubt: true}
    "9e055e427a93":
      - {kind: ci, paths: [.travis.yml], mark: described, doubt: true}
      - {kind: config, paths: [Appraisals], mark: described, doubt: true}
      - {kind: config, paths: [Rakefile], mark: described, doubt: true}
      - {kind: config, paths: [webmock.gemspec], mark: described}
      - {kind: dependency, paths: [Gemfile], names: [em-http-request], mark: named}
      - {kind: dependency, paths: [Gemfile, webmock.gemspec, gemfiles/ruby_1_8.gemfile], names: [rake, patron, em-synchrony, manticore, rdoc, addressable, curb, minitest_tu_shim, jruby-openssl], mark: described, doubt: true}
      - {kind: dependency, paths: [webmock.gemspec], names: [appraisal], mark: implied}
      - {kind: api, paths: [lib/webmock/http_lib_adapters/em_http_request/em_http_request_0_x.rb], names: [WebMockHttpRequest, OriginalHttpRequest], mark: described}
      - {kind: api, paths: [lib/webmock/response.rb], names: [StringIO.read_nonblock], mark: described, doubt: true}
    "76895a851055": []
    "c14c19443aa3":
      - {kind: api, paths: [lib/webmock/api.rb], names: [included], mark: implied, doubt: true}
  tokio-rs/bytes:
    "f34dc5c3f9e6": []
    "b7c1f2a1357f":
      - {kind: config, paths: [Cargo.toml], mark: described, doubt: true}
    "b3f86d8654aa":
      - {kind: dependency, paths: [Cargo.toml], names: [either], mark: named}
      - {kind: ci, paths: [azure-pipelines.yml], mark: described, doubt: true}
    "3cf91283f8b4":
      - {kind: version, paths: [Cargo.toml], mark: named}
    "3e44f88f5fae":
      - {kind: config, paths: [Cargo.toml], mark: described}
      - {kind: config, paths: [clippy.toml], mark: described}
    "dea868a4b0ee":
      - {kind: ci, paths: [.travis.yml], mark: implied}
      - {kind: dependency, paths: [Cargo.toml], names: [iovec], mark: named}
      - {kind: api, paths: [src/buf/buf.rs, src/buf/buf_mut.rs], names: [Buf.bytes_vec, BufMut.bytes_vec_mut], mark: named}
    "ba5c5c93affe":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: implied}
    "bd78f193935b":
      - {kind: version, paths: [Cargo.toml], mark: named}
      - {kind: config, paths: [Cargo.toml], mark: implied, doubt: true}
    "3d169f1f342f":
      - {kind: dependency, paths: [Cargo.toml], names: [iovec], mark: named}
    "f7072c9267f1":
      - {kind: ci, paths: [.github/workflows/ci.yml, ci/panic-abort.sh], mark: described}
    "5e93fa4c6b3d":
      - {kind: dependency, paths: [Cargo.toml], names: [loom], mark: named}
    "f0ce42d9c354":
      - {kind: dependency, paths: [Cargo.toml], names: [rand], mark: implied}
      - {kind: whitespace, paths: [src/byte_buf.rs], mark: unrelated, doubt: true}
    "3853a1fac492":
      - {kind: api, paths: [src/debug.rs], names: [BsDebug], mark: implied, doubt: true}
    "6f00c6117b72":
      - {kind: api, paths: [src/ring.rs, src/lib.rs], names: [RingBufReader, RingBufWriter], mark: named}
      - {kind: api, paths: [src/ring.rs], names: [RingBuf.reader, RingBuf.writer], mark: described, doubt: true}
    "06b94c55b0f6":
      - {kind: api, paths: [src/buf/source.rs, src/buf/mod.rs, src/lib.rs], names: [Source], mark: named}
    "dc25c7564e08":
      - {kind: dependency, paths: [Cargo.toml], names: [stable-heap], mark: implied}
      - {kind: api, paths: [src/alloc/heap.rs, src/alloc/mod.rs], names: [Heap.deallocate, Allocator, MemRef.ptr, Mem.new], mark: implied}
  rust-itertools/itertools:
    "1c850ce53d1b":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: named}
    "f7d791efbdbb":
      - {kind: version, paths: [Cargo.toml], mark: named}
    "238b57200c4e":
      - {kind: ci, paths: [.travis.yml], mark: described, doubt: true}
      - {kind: dependency, paths: [Cargo.toml], names: [quickcheck], mark: named}
      - {kind: dependency, paths: [Cargo.toml], names: [rand], mark: implied}
    "c5a1b1660298":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: implied}
    "a87959515323":
      - {kind: ci, paths: [.travis.yml], mark: implied}
      - {kind: config, paths: [Cargo.toml], mark: named}
      - {kind: api, paths: [src/adaptors/mod.rs], names: [multipeek], mark: implied, doubt: true}
    "71a2a9fdc63d":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: described}
      - {kind: config, paths: [Cargo.toml], mark: described}
    "5a8f2fd5edbc":
      - {kind: ci, paths: [.travis.yml], mark: described, doubt: true}
    "e41a62bc3172":
      - {kind: dependency, paths: [Cargo.toml], names: [criterion], mark: implied}
      - {kind: config, paths: [Cargo.toml], mark: described}
    "502c816b2159":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: described, doubt: true}
      - {kind: config, paths: [Cargo.toml], mark: described}
    "8c5d32c1b75a":
      - {kind: config, paths: [Cargo.toml], mark: described}
    "23cb64c0ecdd": []
    "4f2364a83845":
      - {kind: ci, paths: [.travis.yml], mark: implied}
      - {kind: dependency, paths: [Cargo.toml], names: [rand, quickcheck], mark: named}
    "412001bf44e0":
      - {kind: api, paths: [src/ziptuple.rs], names: [Zip.new], mark: named}
    "9598760e70c2":
      - {kind: api, paths: [src/lib.rs], names: [Itertools.map_results], mark: named}
      - {kind: api, paths: [src/adaptors/map.rs, src/adaptors/mod.rs, src/lib.rs], names: [MapResults], mark: described}
    "39b1c5f4f14f":
      - {kind: api, paths: [src/lib.rs, src/adaptors/mod.rs], names: [Itertools.flatten, Flatten], mark: named}
    "2b04a4fb812e":
      - {kind: api, paths: [src/with_position.rs], names: [Position.into_inner], mark: implied, doubt: true}
  jbogard/MediatR:
    "11e6058d73bc":
      - {kind: build_output, paths: [test/MediatR.Benchmarks/BenchmarkDotNet.Artifacts/results/MediatR.Benchmarks.Benchmarks-report-github.md, test/MediatR.Benchmarks/BenchmarkDotNet.Artifacts/results/MediatR.Benchmarks.Benchmarks-report.csv, test/MediatR.Benchmarks/BenchmarkDotNet.Artifacts/results/MediatR.Benchmarks.Benchmarks-report.html], mark: implied}
      - {kind: dependency, paths: [NuGet.Config], names: [nuget.org], mark: unrelated, doubt: true}
      - {kind: dependency, paths: [samples/MediatR.Examples.AspNetCore/MediatR.Examples.AspNetCore.csproj, test/MediatR.Benchmarks/MediatR.Benchmarks.csproj], names: [MediatR.Extensions.Microsoft.DependencyInjection, Microsoft.Extensions.DependencyInjection], mark: implied}
      - {kind: dependency, paths: [test/MediatR.Benchmarks/MediatR.Benchmarks.csproj], names: [BenchmarkDotNet, BenchmarkDotNet.Diagnostics.Windows], mark: implied, doubt: true}
      - {kind: config, paths: [samples/MediatR.Examples.AspNetCore/MediatR.Examples.AspNetCore.csproj], mark: implied}
      - {kind: config, paths: [test/MediatR.Benchmarks/MediatR.Benchmarks.csproj], mark: described, doubt: true}
    "07eabe9f63ed":
      - {kind: dependency, paths: [src/MediatR.Tests/packages.config, src/MediatR.Tests/MediatR.Tests.csproj], names: [Fixie, Portable.CommonServiceLocator, Shouldly, structuremap], mark: implied}
      - {kind: config, paths: [src/MediatR.Tests/MediatR.Tests.csproj], mark: described, doubt: true}
    "831973d9a58d":
      - {kind: dependency, paths: [samples/MediatR.Examples.Windsor/MediatR.Examples.Windsor.csproj], names: [Castle.Windsor.Extensions.DependencyInjection], mark: named, doubt: true}
      - {kind: config, paths: [MediatR.sln], mark: described, doubt: true}
    "5417eb461e62":
      - {kind: dependency, paths: [test/MediatR.Benchmarks/MediatR.Benchmarks.csproj], names: [BenchmarkDotNet, BenchmarkDotNet.Diagnostics.Windows], mark: implied}
      - {kind: config, paths: [test/MediatR.Benchmarks/MediatR.Benchmarks.csproj], mark: implied}
    "26230c659599":
      - {kind: config, paths: [samples/MediatR.Examples.AspNetCore/MediatR.Examples.AspNetCore.csproj], mark: implied}
    "880aec3d7a6d":
      - {kind: config, paths: [src/MediatR.Examples.NoContainer/MediatR.Examples.NoContainer.csproj, src/MediatR.Examples.NoContainer/App.config], mark: described, doubt: true}
    "e42a90e8a5d4":
      - {kind: version, paths: [src/MediatR/project.json], mark: named}
    "53243341d515":
      - {kind: dependency, paths: [samples/MediatR.Examples.Lamar/MediatR.Examples.Lamar.csproj], names: [Lamar], mark: named}
      - {kind: dependency, paths: [samples/MediatR.Examples.Lamar/MediatR.Examples.Lamar.csproj], names: [Microsoft.Extensions.DependencyInjection], mark: implied}
    "4f436a5ee0d2": []
    "f4db6747e012":
      - {kind: dependency, paths: [samples/MediatR.Examples.AspNetCore/MediatR.Examples.AspNetCore.csproj], names: [MediatR.Extensions.Microsoft.DependencyInjection], mark: described}
      - {kind: dependency, paths: [samples/MediatR.Examples.AspNetCore/MediatR.Examples.AspNetCore.csproj], names: [Scrutor], mark: implied, doubt: true}
    "1426d8a07e11":
      - {kind: dependency, paths: [samples/MediatR.Examples.AspNetCore/MediatR.Examples.AspNetCore.csproj], names: [MediatR.Extensions.Microsoft.DependencyInjection, Microsoft.Extensions.DependencyInjection], mark: unrelated}
      - {kind: config, paths: [src/MediatR/MediatR.csproj], mark: unrelated, doubt: true}
    "f948d93963d4": []
    "efe5280bd648": []
    "0bcde8fb5b81": []
    "78139f90fb62":
      - {kind: api, paths: [src/MediatR/INotificationHandler.cs, src/MediatR/IRequestHandler.cs], names: [AsyncNotificationHandler, AsyncRequestHandler, NotificationHandler.Handle, RequestHandler.Handle], mark: described, doubt: true}
    "d858b7d9bfd7":
      - {kind: api, paths: [src/MediatR/INotificationHandler.cs, src/MediatR/IRequestHandler.cs], names: [NotificationHandler.HandleCore, AsyncRequestHandler.HandleCore, RequestHandler.HandleCore], mark: implied, doubt: true}
  shouldly/shouldly:
    "abb67185ab74":
      - {kind: dependency, paths: [src/DeterministicTests/DeterministicTests.csproj], names: [Microsoft.CSharp, Microsoft.NET.Test.Sdk, Xunit, xunit.runner.visualstudio], mark: implied}
      - {kind: config, paths: [src/Shouldly/build.targets, src/Shouldly/buildMultiTargeting.targets, src/DocumentationExamples/DocumentationExamples.csproj, src/Shouldly.Tests/Shouldly.Tests.csproj, src/Shouldly/Shouldly.csproj], mark: described, doubt: true}
      - {kind: config, paths: [src/DeterministicTests/Directory.Build.props, src/DeterministicTests/DeterministicTests.csproj], mark: implied}
    "a0b82dbdc5f4":
      - {kind: config, paths: [src/TestDiffTools/project.json], mark: named}
      - {kind: config, paths: [src/TestDiffTools/App.config, src/TestDiffTools/TestDiffTools.csproj, src/TestDiffTools/TestDiffTools.xproj], mark: described}
    "e662ff38ea0e": []
    "88e70122fed2": []
    "3a6e036644ac": []
    "067b2a1d00f8":
      - {kind: config, paths: [src/.editorconfig], mark: described}
    "c5391abd71ff": []
    "f55753ebbc6b": []
    "091902d57207": []
    "1bb8b7c2cc2e": []
    "b2b25d727623": []
    "69b114694e96": []
    "80734748be2c": []
    "1a445c471c40": []
    "3143bc183745":
      - {kind: dependency, paths: [src/Shouldly.Tests/packages.config], names: [ApiApprover], mark: named, doubt: true}
      - {kind: dependency, paths: [src/Shouldly.Tests/packages.config, src/Shouldly.Tests/Shouldly.Tests.csproj], names: [ApprovalTests, ApprovalUtilities, Mono.Cecil], mark: implied}
      - {kind: dependency, paths: [packages/NUnit.2.6.3/lib/nunit.framework.dll, packages/NUnit.2.6.3/lib/nunit.framework.xml, packages/NUnit.2.6.3/license.txt, packages/repositories.config], names: [packages], mark: unrelated}
      - {kind: config, paths: [.gitignore], mark: unrelated}
      - {kind: api, paths: [src/Shouldly/Internals/FloatingPointNumerics.cs, src/Shouldly/Internals/Tolerance.cs, src/Shouldly/Internals/ToleranceMode.cs], names: [FloatingPointNumerics, Tolerance, ToleranceMode], mark: implied, doubt: true}
      - {kind: whitespace, paths: [src/Shouldly/Internals/EqualityComparer.cs], mark: unrelated}
    "e14cc6eb3c32":
      - {kind: dependency, paths: [src/Directory.Build.props, src/Shouldly.DiffEngine/Shouldly.DiffEngine.csproj, src/Shouldly.Tests/Shouldly.Tests.csproj, src/Shouldly/Shouldly.csproj], names: [IndexRange, PolySharp, TunnelVisionLabs.ReferenceAssemblyAnnotator, System.Memory], mark: named}
      - {kind: dependency, paths: [src/Shouldly.DiffEngine/Shouldly.DiffEngine.csproj, src/Shouldly/Shouldly.csproj], names: [Microsoft.CSharp, Microsoft.NETCore.App.Ref], mark: described}
      - {kind: config, paths: [src/Shouldly/Shouldly.csproj], mark: named}
