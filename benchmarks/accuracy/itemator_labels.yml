# Model-labelled from each commit's message and diff, without running the gate. One entry is one label; like files share one.
# An extra is real if its mark is implied or unrelated; in the literal reading, described is real too.
random:
  marshmallow-code/marshmallow:
    "db0fea9691da":
      - {kind: version, paths: [marshmallow/__init__.py], mark: named}
    "60057232dd02": []
    "833f3d364db4": []
    "231f668d060c": []
    "a0bb7e58406d": []
  pypa/pipx:
    "76ac69f8291f": []
    "273c558fb5f1":
      - {kind: ci, paths: [.github/workflows/release.yml], mark: named}
    "9986423c8ad3":
      - {kind: config, paths: [setup.py], mark: named}
    "4879e697a795":
      - {kind: version, paths: [pipx/main.py], mark: named}
    "0634553cb018": []
  pinojs/pino:
    "379e57cbc813": []
    "fa6589b1506f":
      - {kind: version, paths: [package.json, lib/meta.js], mark: named}
    "0184977bf108": []
    "de6de84baba2": []
    "987b924192d4":
      - {kind: whitespace, paths: [lib/levels.js], mark: implied}
  immerjs/immer:
    "8b6d3ea0c185": []
    "1803dd817c1c": []
    "c29fb9745755": []
    "b0536378dee8": []
    "311f471d2e85":
      - {kind: version, paths: [package.json], mark: named}
  uber-go/zap:
    "45e973a3b90d": []
    "4257c7cf0547": []
    "3ba9dd017767": []
    "f87c7be57ccc": []
    "9b3aacbc14ab":
      - {kind: config, paths: [Makefile], mark: implied}
  go-task/task:
    "19eba3cc146a":
      - {kind: version, paths: [package.json], mark: named}
      - {kind: config, paths: [.goreleaser.yml], mark: unrelated}
    "cdafc67befb5": []
    "b9c1ab8eaee9": []
    "25f9299d0a73": []
    "cbc19d35ea77":
      - {kind: api, paths: [taskfile/ast/include.go, taskfile/node.go, taskfile/node_file.go, taskfile/node_http.go, taskfile/node_stdin.go], names: [Include.BaseDir, Include.FullTaskfilePath, Include.FullDirPath, Node.BaseDir, FileNode.BaseDir, FileNode.Dir, HTTPNode.BaseDir, StdinNode.BaseDir, StdinNode.Dir], mark: implied}
  OpenFeign/feign:
    "056569c02272":
      - {kind: ci, paths: [.github/workflows/auto-merge-dependabot.yml], mark: named}
    "20ef5f67573a": []
    "0f759bfff4cb":
      - {kind: whitespace, paths: [soap-jakarta/src/test/java/feign/soap/SOAPCodecTest.java, soap/src/test/java/feign/soap/SOAPCodecTest.java, apt-test-generator/src/main/resources/stub.mustache], mark: named}
      - {kind: config, paths: [.mvn/jvm.config], mark: implied}
      - {kind: config, paths: [pom.xml], mark: implied}
      - {kind: config, paths: [src/config/eclipse-java-style.xml], mark: implied}
      - {kind: dependency, paths: [pom.xml], names: ['com.cosium.code:git-code-format-maven-plugin', 'com.marvinformatics.formatter:formatter-maven-plugin'], mark: implied}
      - {kind: dependency, paths: [pom.xml], names: ['com.cosium.code:google-java-format'], mark: described}
    "36310c0bed2b":
      - {kind: config, paths: [pom.xml], mark: implied}
    "21edcb41e10f":
      - {kind: ci, paths: [.github/workflows/auto-merge-dependabot.yml], mark: named}
  junit-pioneer/junit-pioneer:
    "05d87fe4d505":
      - {kind: ci, paths: [appveyor.yml], mark: named}
    "3cf428b4c00b":
      - {kind: version, paths: [version.properties], mark: unrelated}
    "b06bcaf82bff": []
    "a7efc1cd4b6b": []
    "0150796b3a1a":
      - {kind: binary, paths: [gradle/wrapper/gradle-wrapper.jar], mark: named}
      - {kind: config, paths: [gradle/wrapper/gradle-wrapper.properties, gradlew, gradlew.bat], mark: named}
      - {kind: config, paths: [build.gradle.kts], mark: described}
  lostisland/faraday:
    "72b917c8bedf": []
    "63cf47c95b57": []
    "bfc1563c2c2c": []
    "26c542d9e1d0":
      - {kind: config, paths: [docs/_config.yml], mark: described}
    "75605b9c3666": []
  sidekiq/sidekiq:
    "fd4d8f4ccfc5": []
    "65b52e32b9c2": []
    "9a44071af1ba": []
    "7df28434f03f": []
    "7eeab73b8715":
      - {kind: dependency, paths: [myapp/Gemfile], names: [json], mark: named}
  seanmonstar/reqwest:
    "23f267892e64":
      - {kind: dependency, paths: [Cargo.toml], names: [winreg, windows-registry], mark: named}
    "680387f790af": []
    "2a64140de82d":
      - {kind: ci, paths: [.appveyor.yml], mark: named}
    "2fde24419e06":
      - {kind: config, paths: [.github/dependabot.yml], mark: named}
    "b9d62a0323d9":
      - {kind: dependency, paths: [Cargo.toml], names: [sync_wrapper], mark: implied}
  casey/just:
    "76bda4cfd9c5": []
    "ee3b7714f66d": []
    "d18eba65fa96": []
    "7f7275550d43":
      - {kind: ci, paths: [.github/workflows/ci.yaml], mark: implied}
    "f7aa2012003a":
      - {kind: version, paths: [Cargo.toml], mark: named}
      - {kind: dependency, paths: [Cargo.lock], mark: named}
  FluentValidation/FluentValidation:
    "03d6b6390754":
      - {kind: binary, paths: [src/FluentValidation-Release.snk, src/FluentValidation-Release.snk.enc], mark: described}
      - {kind: config, paths: [build.ps1], mark: implied}
      - {kind: config, paths: [src/Directory.Build.props, src/FluentValidation.AspNetCore/FluentValidation.AspNetCore.csproj, src/FluentValidation.DependencyInjectionExtensions/FluentValidation.DependencyInjectionExtensions.csproj, src/FluentValidation/FluentValidation.csproj], mark: implied}
    "fb6fb6913668":
      - {kind: api, paths: [src/FluentValidation/DefaultValidatorOptions.cs, src/FluentValidation/IValidationRule.cs, src/FluentValidation/Internal/RuleComponent.cs, src/FluentValidation/Internal/IRuleComponent.cs], names: [OnFailure], mark: named}
      - {kind: api, paths: [src/FluentValidation/DefaultValidatorOptions.cs], names: [OnAnyFailure], mark: described}
    "f316345dcfe2": []
    "7ec63e38a18f": []
    "5d2a54cdd657": []
  spectreconsole/spectre.console:
    "eb6a9d8d0472":
      - {kind: config, paths: [.git-blame-ignore-revs], mark: named}
    "02ff3fc91062": []
    "45c24055faf9":
      - {kind: ci, paths: [.github/workflows/publish.yaml], mark: named}
    "e96a821ead66":
      - {kind: config, paths: [src/Spectre.Console.Analyzer/Spectre.Console.Analyzer.csproj, src/Spectre.Console/Spectre.Console.csproj], mark: named}
    "2bbb7c1ab6bf": []
mixed:
  marshmallow-code/marshmallow:
    "6fc7a252a82e":
      - {kind: api, paths: [src/marshmallow/fields.py], names: [Enum, TypedEnum], mark: named}
      - {kind: api, paths: [src/marshmallow/fields.py], names: [StringEnum, IntegerEnum], mark: implied}
    "dab1b03d3041":
      - {kind: hook, paths: [.pre-commit-config.yaml], mark: described}
    "dd72a797ceee":
      - {kind: config, paths: [.gitignore], mark: unrelated}
      - {kind: config, paths: [tox.ini], mark: implied}
    "3e26fa201045":
      - {kind: whitespace, paths: [src/marshmallow/validate.py], mark: named}
      - {kind: config, paths: [pyproject.toml], mark: named}
    "22ccb2007cc6":
      - {kind: hook, paths: [.pre-commit-config.yaml], mark: named}
      - {kind: whitespace, paths: [examples/peewee_example.py, src/marshmallow/base.py, src/marshmallow/utils.py], mark: implied}
      - {kind: config, paths: [docs/conf.py], mark: implied, doubt: true}
    "793470ebdb2d":
      - {kind: hook, paths: [.pre-commit-config.yaml], mark: named}
      - {kind: ci, paths: [azure-pipelines.yml], mark: named}
      - {kind: config, paths: [setup.cfg], mark: named}
      - {kind: config, paths: [tox.ini], mark: named}
    "d9e44469fff8": []
    "47d5e5257cf6":
      - {kind: config, paths: [setup.cfg], mark: named}
  pypa/pipx:
    "5a1ecbb8b025":
      - {kind: hook, paths: [.pre-commit-config.yaml], mark: named}
      - {kind: config, paths: [noxfile.py], mark: named, doubt: true}
      - {kind: version, paths: [src/pipx/version.py], mark: named}
    "2f4e48bba8a4":
      - {kind: config, paths: [mkdocs.yml], mark: implied, doubt: true}
    "1810059e77ec":
      - {kind: hook, paths: [.pre-commit-config.yaml], mark: described}
      - {kind: config, paths: [noxfile.py], mark: described}
    "65e6f2d394ae":
      - {kind: ci, paths: [.github/workflows/pre-release.yml], mark: described}
    "06004fc41e46":
      - {kind: config, paths: [noxfile.py], mark: named}
    "3cd8b2d73a7d":
      - {kind: version, paths: [pipx/main.py], mark: unrelated}
      - {kind: api, paths: [pipx/util.py], names: [autocomplete_list_of_installed_packages], mark: unrelated}
    "9971be0bd12a":
      - {kind: api, paths: [get-pipx.py], names: [WINDOWS, DEFAULT_PIPX_HOME, DEFAULT_PIPX_BIN_DIR, PipxError, succeed, Venv, get_fs_package_name, install, parse_options], mark: named}
      - {kind: config, paths: [makefile], mark: unrelated}
      - {kind: version, paths: [pipx/main.py], mark: unrelated}
      - {kind: api, paths: [pipx/main.py], names: [INSTALL_PIPX_CMD], mark: implied}
      - {kind: config, paths: [setup.py], mark: described}
    "e28fcbde0c39":
      - {kind: config, paths: [.coveragerc], mark: unrelated}
  pinojs/pino:
    "145e724a4eaa":
      - {kind: binary, paths: [demo.png, pretty-demo.png], mark: implied}
      - {kind: dependency, paths: [package.json], names: [chalk, split2], mark: named}
      - {kind: dependency, paths: [package.json], names: [pino-pretty], mark: implied}
      - {kind: api, paths: [pino.js, pretty.js, bin.js], names: [pretty], mark: implied, doubt: true}
      - {kind: whitespace, paths: [README.md], mark: implied, doubt: true}
    "3dd1d4d47642":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: implied, doubt: true}
    "a71fdd50163f":
      - {kind: dependency, paths: [package.json], names: [rimraf], mark: implied}
    "f16c98d7d758":
      - {kind: dependency, paths: [package.json], names: [json-stringify-safe, safe-stable-stringify], mark: named}
    "7a25e2548338":
      - {kind: dependency, paths: [package.json], names: [proxyquire, snazzy, standard, tap, tape, winston, chalk, pump], mark: named}
      - {kind: whitespace, paths: [browser.js, pretty.js, test/escaping.test.js], mark: implied}
    "92f2cee98e83":
      - {kind: version, paths: [package.json, lib/meta.js], mark: named}
    "f4acfbb6c9e4":
      - {kind: version, paths: [package.json], mark: named}
    "731afd279ba9":
      - {kind: dependency, paths: [package.json], names: [thread-stream], mark: named}
  immerjs/immer:
    "99de8833db44":
      - {kind: config, paths: [package.json], mark: unrelated}
      - {kind: whitespace, paths: [package.json], mark: unrelated}
    "3842f8568a12":
      - {kind: api, paths: [src/es5.ts], names: [ES5Draft, ES5State], mark: implied}
    "d32cb97d184f":
      - {kind: stray, paths: [notes.txt], mark: implied, doubt: true}
    "a3b5603c7270":
      - {kind: config, paths: [tsup.config.ts], mark: described}
    "d64c2bd38b15":
      - {kind: config, paths: [.vscode/settings.json], mark: unrelated}
    "84ce5911abd9":
      - {kind: config, paths: [.coveralls.yml], mark: named}
      - {kind: ci, paths: [.travis.yml], mark: described}
      - {kind: config, paths: [package.json], mark: named}
      - {kind: dependency, paths: [package.json], names: [coveralls], mark: named}
    "037b4741eba9":
      - {kind: api, paths: [src/plugins.ts], names: [willFinalizeES5, createES5Proxy, markChangedES5, proxyMap, proxySet, generatePatches, applyPatches], mark: described}
      - {kind: api, paths: [src/immerClass.ts], names: [willFinalize], mark: implied}
      - {kind: whitespace, paths: [src/internal.ts], mark: unrelated}
      - {kind: stray, paths: [notes.txt], mark: implied, doubt: true}
    "00425e184e34":
      - {kind: api, paths: [src/common.ts], names: [hasSymbol], mark: implied}
  uber-go/zap:
    "323dc680ea43":
      - {kind: dependency, paths: [glide.yaml], names: [github.com/apex/log], mark: named}
    "384e78230aef":
      - {kind: dependency, paths: [go.mod], names: [go.uber.org/atomic], mark: described}
      - {kind: dependency, paths: [go.mod, benchmarks/go.mod], names: [go.uber.org/multierr], mark: implied}
    "05c4b6cdbcaf":
      - {kind: dependency, paths: [go.mod], names: [github.com/pkg/errors], mark: named}
    "dd147206a25a":
      - {kind: api, paths: [logger.go, meta.go], names: [Logger.Level, Logger.SetLevel, Meta.Level, Meta.SetLevel], mark: named}
      - {kind: api, paths: [http_handler.go], names: [NewHTTPHandler], mark: implied}
    "9646482274d0":
      - {kind: config, paths: [Makefile], mark: described}
      - {kind: dependency, paths: [go.mod], names: [honnef.co/go/tools], mark: described}
    "1ab8406ea1e9":
      - {kind: config, paths: [go.mod], mark: implied}
    "5fc2db7f3828":
      - {kind: dependency, paths: [glide.yaml], names: [github.com/pkg/errors], mark: implied, doubt: true}
    "632ab30b6b6a": []
  go-task/task:
    "ed98857afcce":
      - {kind: config, paths: [website/.vitepress/config.ts], mark: implied}
    "993508c782ee":
      - {kind: config, paths: [.goreleaser.yml], mark: implied}
    "74f69a21cd74":
      - {kind: api, paths: [taskfile/included_taskfile.go], names: [IncludedTaskfiles.Merge], mark: implied}
    "41b45e6dc49a":
      - {kind: dependency, paths: [go.mod], names: [github.com/otiai10/copy], mark: implied}
    "5fdaa9aa36a2": []
    "afe8a618fef0":
      - {kind: api, paths: [errors/errors_taskfile.go], names: [TaskfileNotFoundError.Dir, TaskfileInvalidError.FilePath], mark: implied}
      - {kind: api, paths: [taskfile/read/taskfile.go], names: [ReaderNode], mark: implied, doubt: true}
    "e957edf78316": []
    "44aaec86a10d":
      - {kind: whitespace, paths: [docs/docs/api_reference.md], mark: implied}
      - {kind: api, paths: [errors/errors_task.go], names: [TaskCancelledError], mark: implied}
      - {kind: dependency, paths: [go.mod], names: [golang.org/x/term], mark: implied}
  OpenFeign/feign:
    "c7782956cd39":
      - {kind: config, paths: [.mvn/.develocity/develocity-workspace-id], mark: unrelated, doubt: true}
    "a5cb3573f832":
      - {kind: dependency, paths: [feign-form/pom.xml], names: ['org.apache.commons:commons-text'], mark: implied}
    "8ea64555d46a":
      - {kind: dependency, paths: [graphql/pom.xml], names: [feign-mock, feign-jackson3], mark: implied}
    "e012d67589c2": []
    "5e1345e85b6e":
      - {kind: dependency, paths: [jackson3/pom.xml], names: ['tools.jackson:jackson-bom', 'tools.jackson.core:jackson-databind'], mark: named}
      - {kind: config, paths: [pom.xml, jackson3/pom.xml], mark: named}
      - {kind: dependency, paths: [pom.xml], names: [jackson-bom, jackson-databind, jackson-core, jackson-annotations, jackson-jr-objects, jackson-jr-annotation-support], mark: described}
    "56921fb540e4":
      - {kind: config, paths: [.mvn/.develocity/develocity-workspace-id], mark: unrelated, doubt: true}
      - {kind: config, paths: [.mvn/wrapper/MavenWrapperDownloader.java], mark: described, doubt: true}
    "02078d382125": []
    "5793c55e395f":
      - {kind: dependency, paths: [pom.xml, spring/pom.xml], names: [spring-boot, spring-cloud-starter-openfeign, spring-web, spring], mark: named}
  junit-pioneer/junit-pioneer:
    "6aa7c9ad2e07": []
    "848fd7b116ee": []
    "1415785e909f": []
    "416a38daf16d":
      - {kind: ci, paths: [.github/workflows/build.yml], mark: named}
      - {kind: dependency, paths: [build.gradle.kts, settings.gradle.kts], names: [com.diffplug.spotless, org.sonarqube, com.github.ben-manes.versions, org.gradlex.extra-java-module-info, jimfs, mockito-core, equalsverifier, com.gradle.enterprise], mark: named}
      - {kind: config, paths: [build.gradle.kts], mark: implied, doubt: true}
    "65a922ad8ad7":
      - {kind: config, paths: [build.gradle, settings.gradle], mark: described}
    "1f0739520226":
      - {kind: whitespace, paths: [src/test/java/org/junitpioneer/internal/PioneerPreconditionsTests.java, src/test/java/org/junitpioneer/internal/TestNameFormatterTests.java, src/test/java/org/junitpioneer/jupiter/IssueTestCaseTests.java, src/test/java/org/junitpioneer/jupiter/IssueTestSuiteTests.java, src/test/java/org/junitpioneer/testkit/PioneerTestKitTests.java], mark: implied}
      - {kind: ci, paths: [.github/workflows/build.yml], mark: described}
      - {kind: dependency, paths: [build.gradle.kts, gradle.properties], names: [com.diffplug.spotless, org.sonarqube, org.shipkit.shipkit-changelog, org.shipkit.shipkit-github-release, com.github.ben-manes.versions, io.github.gradle-nexus.publish-plugin, org.gradlex.extra-java-module-info, jackson-databind, assertj-core, mockito-core, equalsverifier, log4j-core, log4j-jul, junit], mark: named}
      - {kind: config, paths: [build.gradle.kts], mark: described, doubt: true}
      - {kind: config, paths: [gradle/wrapper/gradle-wrapper.properties], mark: named}
    "1b4d1c5aea28":
      - {kind: whitespace, paths: [src/main/java/org/junitpioneer/internal/PioneerAnnotationUtils.java], mark: unrelated}
    "4abad5119cea":
      - {kind: version, paths: [version.properties], mark: named}
  lostisland/faraday:
    "4f0e5455d508":
      - {kind: api, paths: [lib/faraday.rb], names: ['Faraday.respond_to_missing?'], mark: named}
    "f994b054f9c4":
      - {kind: api, paths: [lib/faraday/adapter/net_http_persistent.rb], names: [NetHttpPersistent.with_net_http_connection], mark: implied, doubt: true}
    "8c66270eb527":
      - {kind: config, paths: [.rubocop_todo.yml], mark: described}
    "5d6faf76714d":
      - {kind: api, paths: [lib/faraday/adapter/test.rb], names: [Stubs.normalize_path], mark: named, doubt: true}
    "c2adfbf918a5":
      - {kind: ci, paths: [.travis.yml], mark: named, doubt: true}
    "5cdb17cf10c7":
      - {kind: config, paths: [.yardopts], mark: named, doubt: true}
    "36ff4a5c3e13": []
    "609d1768cbb6":
      - {kind: config, paths: [.rubocop_todo.yml], mark: implied}
  sidekiq/sidekiq:
    "f3f41c3122a0":
      - {kind: dependency, paths: [Gemfile, myapp/Gemfile], names: [vernier], mark: named}
      - {kind: dependency, paths: [myapp/Gemfile], names: [debug], mark: unrelated}
    "4026085d35f1":
      - {kind: whitespace, paths: [lib/sidekiq/api.rb, Rakefile], mark: described}
    "a104f2108141":
      - {kind: api, paths: [lib/sidekiq/tui/tabs/base_tab.rb], names: [BaseTab.to_s], mark: implied, doubt: true}
    "653c398fc301":
      - {kind: dependency, paths: [Gemfile], names: [after_commit_everywhere], mark: implied, doubt: true}
      - {kind: api, paths: [lib/sidekiq/xaclient.rb], names: [TransactionAwareClient, Sidekiq.transactional_push!], mark: described}
    "80c23b556456":
      - {kind: whitespace, paths: [lib/sidekiq/tui/tabs/busy.rb], mark: implied}
      - {kind: api, paths: [lib/sidekiq/tui/tabs/set_tab.rb], names: [SetTab.name], mark: implied, doubt: true}
    "2cea562df618":
      - {kind: dependency, paths: [sidekiq.gemspec], names: [redis-client], mark: named}
    "679b7b4a4c67":
      - {kind: dependency, paths: [Gemfile, myapp/Gemfile], names: [actionmailer, actionpack, activejob, activerecord, railties], mark: named}
      - {kind: dependency, paths: [Gemfile, myapp/Gemfile], names: [sqlite3], mark: implied}
    "13146d575641":
      - {kind: config, paths: [.standard.yml], mark: implied}
      - {kind: version, paths: [lib/sidekiq/version.rb], mark: implied, doubt: true}
      - {kind: config, paths: [sidekiq.gemspec], mark: described}
      - {kind: dependency, paths: [sidekiq.gemspec], names: [connection_pool, rack], mark: named}
  seanmonstar/reqwest:
    "bb3d672cd846":
      - {kind: api, paths: [src/async_impl/client.rs, src/blocking/client.rs], names: [ClientBuilder.h2_prior_knowledge], mark: unrelated}
    "99b52f949b16":
      - {kind: dependency, paths: [Cargo.toml], names: [uuid], mark: named}
    "15e59c1c6da5":
      - {kind: config, paths: [Cargo.toml], mark: unrelated}
      - {kind: version, paths: [Cargo.toml], mark: unrelated}
      - {kind: dependency, paths: [Cargo.toml], names: [hyper], mark: named}
      - {kind: api, paths: [src/sync.rs], names: [Client, Request, Response], mark: implied, doubt: true}
    "56190bd4c5ea":
      - {kind: version, paths: [Cargo.toml], mark: named}
    "600462378410":
      - {kind: dependency, paths: [Cargo.toml], names: [web-sys], mark: implied}
    "2a881fb50489":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: unrelated}
    "a75b26a857a0":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: implied}
      - {kind: config, paths: [Cargo.toml], mark: named}
      - {kind: dependency, paths: [Cargo.toml], names: [rustls], mark: named}
      - {kind: dependency, paths: [Cargo.toml], names: [hyper-rustls, tokio-rustls, quinn], mark: described}
    "24abf2fcbdab":
      - {kind: ci, paths: [.github/workflows/ci.yml], mark: implied}
      - {kind: config, paths: [Cargo.toml], mark: named}
      - {kind: dependency, paths: [Cargo.toml], names: [native-tls, native-tls-crate], mark: named}
      - {kind: api, paths: [src/async_impl/client.rs, src/blocking/client.rs], names: [ClientBuilder.use_default_tls], mark: implied}
  casey/just:
    "4e2e10177b0f":
      - {kind: version, paths: [Cargo.toml], mark: named}
      - {kind: dependency, paths: [Cargo.lock], mark: named}
    "a846a728f13a":
      - {kind: ci, paths: [.github/workflows/build.yaml], mark: described}
      - {kind: config, paths: [Cargo.toml, bin/ref-type/Cargo.toml], mark: described}
    "d499227dcba0": []
    "8d3d88fc130d":
      - {kind: ci, paths: [.github/workflows/ci.yaml, .github/workflows/release.yaml], mark: implied}
      - {kind: generated, paths: [completions/just.bash, completions/just.elvish, completions/just.fish, completions/just.powershell, completions/just.zsh], mark: named}
    "e5232fda89b8":
      - {kind: version, paths: [Cargo.toml], mark: named}
    "63ed00ff7805":
      - {kind: dependency, paths: [Cargo.toml], names: [num_cpus], mark: named, doubt: true}
    "4f41f609278e":
      - {kind: dependency, paths: [Cargo.toml], names: [clap], mark: implied}
    "827e4e53d530":
      - {kind: ci, paths: [.github/workflows/release.yaml], mark: named}
  FluentValidation/FluentValidation:
    "18cf6ee1babb":
      - {kind: version, paths: [build.ps1], mark: unrelated}
      - {kind: whitespace, paths: [src/FluentValidation.Tests/FluentValidation.Tests.csproj], mark: unrelated}
      - {kind: api, paths: [src/FluentValidation/Internal/RuleCache.cs], names: [RuleCache], mark: named}
      - {kind: api, paths: [src/FluentValidation/ValidatorBase.cs, src/FluentValidation/AbstractValidator.cs, src/FluentValidation/InlineValidator.cs], names: [ValidatorBase, Rules], mark: implied}
    "587931e359ce":
      - {kind: config, paths: [src/FluentValidation.Tests/FluentValidation.Tests.csproj], mark: described}
    "e1762ca5803f":
      - {kind: config, paths: [src/FluentValidation.AspNetCore/FluentValidation.AspNetCore.csproj, src/FluentValidation.Mvc5/FluentValidation.Mvc5.csproj, src/FluentValidation.Tests.AspNetCore/FluentValidation.Tests.AspNetCore.csproj, src/FluentValidation.Tests.Mvc5/FluentValidation.Tests.Mvc5.csproj, src/FluentValidation.Tests.WebApi/FluentValidation.Tests.WebApi.csproj, src/FluentValidation.Tests/FluentValidation.Tests.csproj, src/FluentValidation.ValidatorAttribute/FluentValidation.ValidatorAttribute.csproj, src/FluentValidation.WebApi/FluentValidation.WebApi.csproj, src/FluentValidation/FluentValidation.csproj], mark: described}
    "6f38b0b1bf3d":
      - {kind: config, paths: [src/Directory.Build.props], mark: described}
      - {kind: version, paths: [src/CommonAssemblyInfo.cs], mark: named}
    "dc29c5e51a42":
      - {kind: version, paths: [src/Directory.Build.props], mark: unrelated}
    "fbb52576a35c":
      - {kind: api, paths: [src/FluentValidation/Internal/MessageBuilderContext.cs, src/FluentValidation/Validators/PropertyValidatorContext.cs], names: [Instance], mark: named}
    "1558dde38b06":
      - {kind: config, paths: [src/FluentValidation/FluentValidation.csproj], mark: described}
      - {kind: config, paths: [.build/build.proj], mark: implied}
      - {kind: dependency, paths: [src/FluentValidation/FluentValidation.csproj], names: [System.ComponentModel.Annotations], mark: implied, doubt: true}
    "109db23f2310":
      - {kind: version, paths: [src/Directory.Build.props, src/CommonAssemblyInfo.cs], mark: named}
  spectreconsole/spectre.console:
    "fea8a36e8a90": []
    "8ef7a11609ec":
      - {kind: api, paths: [src/Spectre.Console/CircularBuffer.cs, src/Spectre.Console/Internal/CircularBuffer.cs], names: [CircularBuffer], mark: unrelated}
    "011936472879":
      - {kind: whitespace, paths: [src/Spectre.Console.Tests/Spectre.Console.Tests.csproj], mark: unrelated}
      - {kind: config, paths: [examples/Colors/Colors.csproj, examples/Grid/Grid.csproj, examples/Panel/Panel.csproj, examples/Table/Table.csproj], mark: described, doubt: true}
    "f6a7c9641388":
      - {kind: whitespace, paths: [test/Spectre.Console.Cli.Tests/Unit/CommandAppTests.Help.cs], mark: unrelated}
    "a70cc90797cc":
      - {kind: config, paths: [src/Spectre.Console.Cli/Spectre.Console.Cli.csproj, src/Spectre.Console/Spectre.Console.csproj], mark: implied}
      - {kind: dependency, paths: [src/Spectre.Console.Cli/Spectre.Console.Cli.csproj, src/Spectre.Console/Spectre.Console.csproj], names: [TunnelVisionLabs.ReferenceAssemblyAnnotator, Microsoft.NETCore.App.Ref, Nullable], mark: implied, doubt: true}
    "461348f2fbd0":
      - {kind: ci, paths: [.github/workflows/ci.yaml, .github/workflows/docs.yaml], mark: named}
      - {kind: dependency, paths: [docs/package.json], names: ['@tailwindcss/forms', '@tailwindcss/typography', asciinema-player, autoprefixer, playwright, postcss, tailwindcss], mark: named}
      - {kind: dependency, paths: [dotnet-tools.json], names: [microsoft.playwright.cli], mark: named}
      - {kind: generated, paths: [docs/input/assets/asciinema-player.js], mark: described, doubt: true}
    "5267ebda4907":
      - {kind: api, paths: [src/Spectre.Console/Color.cs], names: [Color.Name, Color.FromColorNumber], mark: implied}
    "999c59909b52": []
