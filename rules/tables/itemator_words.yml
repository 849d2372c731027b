# How the itemator gate reads an issue. Patterns are regular expressions, matched in lower case within one clause.

# A clause that holds one of these verbs in its plain form asks for something.
requests: >-
  add allow adopt apply bump cache change configure convert create define delete deprecate disable downgrade drop enable
  enforce exclude extend fix ignore implement improve include increase install integrate introduce lower make merge
  migrate modernize move pin publish raise reduce refactor refresh regenerate remove rename replace require restore
  revert rewrite run set setup simplify skip speed split stop support switch tighten tidy turn unpin update upgrade use
  write should must need needs please want

# A clause with one of these reports a symptom or a way to check: it names a tool without asking to change it.
symptom: >-
  \b(fail\w*|red|green|broke\w*|breaks?|flak(y|iness|es)|crash\w*|errors?|warnings?|violations?|complain\w*|offen[cs]es?|pass(es|ing)?|
  reports?\ (that|an?)|reported|found|flagged|caught|noticed|seen|happens|occurs|reproduc\w+|verify|happy|satisfy|appease|
  (that|which)\ runs?\ (in|on)|hangs?|times\ out|document|describe|explain|mention)\b

# What follows is forbidden, to the end of the clause.
prohibition: >-
  \b(do\ not|don'?t|never|(must|should|may|shall|will)\ not|(mustn|shouldn|won)'?t|no\ need\ to|not\ (allowed\ )?to|
  (do\ not|don'?t)\ (need|want|have)\ to|avoid|without|refrain\ from|not)\ (\w+ly\ |ever\ |even\ |also\ |yet\ |any\ )?
  (touch|chang|modif|edit|alter|add|updat|upgrad|downgrad|bump|remov|delet|drop|renam|introduc|install|pull|bring|
  (re)?format|commit|check\ in|break|mess|revert|rewrit|regenerat|us(e|ing)\b|depend|rel(y|ease)|mov|replac|new\b|run\ (the\ )?format)
  |^(please\ )?(no(?!\ longer)|avoid)\b|\b(do\ not|don'?t)\ (want|need)\b
  |\bno\ (new|extra|additional|other|further|unrelated|changes?|edits?|version|dependency|ci|formatting|reformatting|need)\b
  |\b(leave|keep|preserve|retain)\b(?!.*\b(in\ sync|up\ to\ date|updated)\b)|\b(except|other\ than|but\ not|instead\ of|rather\ than|without)\b|,\ not\b
# A prohibition ends early at an exception or an alternative. A mild one also ends at the next order.
after_prohibition: \b(except|other\ than|besides|apart\ from|beyond)\b|,\ (?=(use|switch|prefer|try|go\ with)\ (?!or\b))
mild_prohibition: leave|keep|preserve|retain|without|instead|rather|avoid$
after_mild_prohibition: (,|\ and|(?<!to)(?<!or))\ (?=(use|add|switch|upgrade|update|bump|replace|remove|install)\ )|\ by\b
# The whole clause forbids what it names.
untouchable: >-
  \b(out\ of\ scope|not\ in\ scope|off[\ -]limits|not\ part\ of\ this|(separate|another|later|follow-up)\ (issue|mr|merge\ request|task)|
  (must|should|may|is|are|need|shall)(\ not|n'?t|\ never)\ (to\ )?(be\ )?(touch|chang|modif|edit|alter|updat|upgrad|bump|add|remov|delet|renam)\w*\W*$|
  (must|should)(\ not|n'?t|\ never)\ be\ (touched|changed|modified|edited|altered|updated|upgraded|bumped|added|removed|deleted|renamed)|
  (stays?|remains?)\b.*\b(unchanged|untouched|intact|as\ (it\ )?is|as\ they\ are|the\ same)|(must|should)\ (stay|remain)|
  (is|are)(\ not|n'?t)\ (allowed|permitted|wanted|an\ option)|changes\ (is|are)\ not\ (needed|required)|(is|are)\ (forbidden|banned)|
  needs?\ no\ change|is\ fine|are\ fine)
# These prohibitions ask for a removal.
abandoning: \b(use|using|depend|rely|require|instead\ of|rather\ than|without)\b
removal: >-
  \b(remov|delet|drop|renam|replac|deprecat|retir|inlin|unexport|eliminat|get\ rid|rip\ out|clean\ ?up|consolidat|(merge|fold)\b.*\binto\b|
  revert|hide|(make|keep)\b.*\b(private|internal)|no\ longer|obsolete|supersed|kill|purg|prun)
forbidding_heading: (out[\ -]of[\ -]scope|not\ in\ scope|non[\ -]?goals?|do\ not|don'?ts?|never|off[\ -]limits|must\ not|not\ included)\b

# What asks for a whole family. No everyday word does so alone.
families:
  ci: >-
    \bci\b|\bci/cd\b|continuous\ integration|\b(gitlab|build|release|deploy(ment)?|mr|nightly)\ pipelines?\b|
    \bpipeline\ (job|stage|config\w*|definition)|\b(build|test)\ matrix\b|\b(job|step|stage)\ (to|in|from)\ the\ pipeline
  hook: \b(git|commit|pre-?commit|pre-?push|commit-msg)[\ -]hooks?\b|\bpre-commit\ autoupdate
  agent_instructions: \b(agents?'?s?|assistant|copilot|claude|cursor|duo|codex)\ (instructions?|rules|guidelines|skills?)\b|instructions\ (for|to)\ (\w+\ )?agents
  build_output: \b(re-?build|regenerate|commit|update|check\ in)\b.{0,30}\b(dist|bundles?|minified|build\ (output|artifacts))\b
  generated: \bre-?generat|\b(remov|delet|drop|untrack|stop)\w*\b.{0,40}\bgenerated\b
  updates: >-
    \b(updat|upgrad|bump|refresh|pin|freez)\w*\ ((?!readme|documentation|docs\ |about|list|section|for\ |on\ |with|to\ |so\ )[\w.-]+\ |[\w.-]+,\ (and\ )?){0,3}
    (dependency\ versions|(dev-?)?dependencies|deps|gems|crates|(requirements|packages|plugins)(\W*$|,|\ to\ (the(ir)?\ )?latest)|go\ modules)|
    \bup\ deps\b|\bmod\ update\b|\bdeps\W+(update|upgrade|bump)\ (all|everything)|\b(update|upgrade)\ (our\ |the\ |all\ )?(docs?|dev)\ (dependencies|deps)|
    \b(set|raise|lower|relax|cap)\b.{0,20}\bversions\ of\b.{0,20}\bdependencies|\bbump\ the\ \S+\ group\b|\bupdate[sd]?\ to\ (the\ )?dependencies|\b(dependenc(y|ies)|deps)\ (updates?|upgrades?|bumps?)\b|\b(npm|cargo|bundle|poetry|yarn|pnpm|composer)\ (update|upgrade|audit\ fix)\b
  pruning: \b(remov|drop|prun|delet|clean)\w*\b.{0,20}\b(unused|unneeded|unnecessary|obsolete)\ (\w+\ )?(dependenc|deps|packages|gems|crates)|go\ mod\ tidy
  runtime: \b(c?python|py|java|jdk|node(\.?js)?|go(lang)?|ruby|rust|net|php)(\ version)?(\ to|\ from)?\ ?v?\d
  replacing: \b(migrat|switch|port)\w*\b.*\bto\b|\breplac
  locks: \b(updat|refresh|regenerat|sync|fix|add|commit|remov|delet|bump)\w*\b.{0,25}\block[\ -]?files?\b|\block[\ -]?file\ maintenance|go\ mod\ tidy
  version: >-
    \b(bump|increment|increase|raise|update|set)\w*\ (the\ |our\ )?((package|project|assembly|patch|minor|major|crate|gem|app|library|dev)\ )?version(\W*$|\ (to|number|and|for|in|after)\b)|
    \bversion\ bump|\b(build|publish|release)\ (a\ )?new\ version\W*$|^(version\ |bump\w*\ (to\ )?)?v?\d+\.\d\S*(\ release\b|$)|\b(bump|prepare|cut|tag|publish|make|start)\w*\ (for\ )?(an?\ |the\ )?(\w+\ )?release\b|\breleas\w*\W+(version\ )?v?\d|
    \(release\)|^release\W*$|next\ development\ (iteration|version)
  formatting: >-
    \b(re-?format|auto-?format|re-?indent)\w*|\b(run|apply|use|adopt|with|using)\ (the\ |a\ )?(code\ |auto-?)?(formatter|formatting|black)\b|
    \bformat(ted)?\ (all\ |the\ )*(whole\ |entire\ )?(code|codebase|sources?|files|repo\w*|project|everything|tree)\b|
    \b(code|coding|black|fix|fixes|fixed|consistent)\ (the\ )?(formatting|style)\b(?!\ (of|for)\b)|\bformat\b.{0,40}\bwith\ `?(ruff|black|biome)|^(style|fmt|format|formatting|lint)(\(.*\))?!?(:|\W*$)|
    \b(prettier|gofmt|gofumpt|goimports|rustfmt|(cargo|go)\ fmt|(ruff|dotnet|clang|java)[\ -]format|spotless|ktlint|yapf|autopep8|pep\ ?8|rubocop\ -a|(rubocop|eslint|flake8)\ lint)|
    \b(trailing|fix|clean\ ?up|normali[sz]e|remove)\ (\w+\ )?white\ ?spaces?\b(?!\ (from|in|of)\ (?!(the\ |all\ )?(code|source|files|repo|docs|\S*[./]\w)))|\bwhite\ ?space\ (fix|clean)|\bindentation\b|
    \bfix\b.{0,20}\b(lint|linter|rubocop|eslint|flake8)\b|\b(formatting|style)\ (fix|clean)|\b(consistent|fix)\ spacing\b|\bline[\ -]endings?\b|\btabs\ (to|with)\ spaces|\bcrlf\ to\ lf|\b(final|trailing)\ newlines?\b
  dead_code: \b(remov|delet|drop|clean|prun)\w*\b.{0,30}\b(unused|dead|deprecated)\ (code|functions?|methods?|apis?|exports?|helpers?|classes|symbols|stuff)\b

# A setting that makes a check see less. Sharing words with the issue never excuses one, unless the issue says this too.
loosening: >-
  ignore|skip|deselect|exclude|omit|disable|suppress|nowarn|allow.failure|continue.on.error|\|\|\ *(true|:)|when:\ *(never|manual)|
  -k\W+not\b|fail.under|enabled:\ *false|"off"

# What forbids a whole family, inside a prohibition.
forbidden_families:
  ci: \bci\b|\bpipelines?\b|\bworkflows?\b
  hook: \bhooks?\b
  config: \bconfig(uration)?\ files?\b|\btooling\b
  formatting: format|white\ ?space
  version: \b(the|our)\ version\b|\bversion\ bump

# Names of packages, tools and symbols that are also plain words. One counts as named only where it is set off as
# code, has a version, is called a package, or is the object of a verb such as `upgrade`.
everyday: >-
  abstract access accept accepts action actions add address after agent alarm alive all analytics annotations anyhow api app
  apply archive args array arrow assert assets async atomic attrs auth backoff backup bail base batch before bench benchmark
  better binary bindings bit black bleach blessed block board body boolean boost bottle box browser buffer build builder bull
  bundle bus bytes cache call callback cancel canvas case cast chalk chance change channel channels chart check checker child
  class clean clear cli click client clock clone close cloud cluster code collections color colors colour command commander
  common commons compare compiler compress compression concat config configuration connect connection console constants
  container content context control convert cookie cookies copy core count counter coverage create cron cross crypto
  cryptography css csv cursor daemon dash data database databases dataset datasets date dates datetime debug decimal
  decorator default defaults define delay delete deploy deprecated destroy dict diff digest directory dirs disk docs
  document domain dot download driver dump duration edit editor either email emoji encode encoding engine entities entry
  enum env environment error errors escape evaluate event events example exception exec execute exit expect export express
  extend extension extensions extract factory failure fake faker fast feature fetch field file files filter find fire first
  fix fixtures flag flags flat flow fork form format forms forward fresh front fs function future futures gateway generator get
  git glob global globals go got graph group handle handler hash head header headers health heap help helper helpers hex
  history holidays home hook hooks host html http https hyper hypothesis icon id identity idle image immutable import index
  info init input insert inspect install instant interface invoke io ip is item items job join json just key keyboard keys
  kind language last launch lazy leaflet less level lib library limit line link lint list listen load loader local locale lock
  log logger logging login loop magic mail main make manager map markdown marked match math matrix memory menu merge message
  meta method methods metrics middleware migrate mime mock mode model models module moment money monitor move ms name natural
  net network new next node nose notify now num number object once one open option optional options order os output pack
  package packaging page pager paint parallel param params parse parser parsing pass passport password patch path pattern
  pause pending pick ping pipe pipeline platform plot plugin pool pop port post pretty print process profile progress promise
  prompt property protocol proxy pry public publish pull pump push put query queue quote rack rake random range rate raw react
  read reader ready record redirect reflect regex register registry release reload remote remove rename render replace report
  request requests require reset resolve resource response responses rest result retry retrying rich ring root route router
  routes rule run runner runtime safe safety sample save scan schedule scheduler schema scope screen script scripts sdk search
  secret secrets security select send serve server service session set settings setup sharp shell should sign signal simple
  six size slice slug socket sort source spawn spec split spring sql stack standard start state static statistics stats status
  step stop storage store stream string strings strip style support sure sync sys system table tabulate tag tail tap tape tar
  task tasks temp template term terminal test testing tests text theme thin thread three through tick time timeout timer
  timezone tmp token tokens toml nullable tool tools tower trace tracing transform tree trim type types typing union unique unit update
  upload uri url user util utils uuid validate validation validator validators value values vendor verify version view wait
  walk warning watch watchdog web wheel when which window windows word worker workflow wrap write writer xml yaml zip

# Packages that people call by another name. A rule for such endings would also admit look-alikes.
spoken_names:
  beautifulsoup4: [beautifulsoup, beautiful soup, bs4]
  djangorestframework: [django rest framework, drf]
  opencv-python: [opencv, cv2]
  opencv-python-headless: [opencv, cv2]
  psycopg2-binary: [psycopg2]
  scikit-learn: [sklearn]
  tailwindcss: [tailwind]
  torch: [pytorch]

# Known packages that an upgrade of the first moves, although their names do not show it.
released_together:
  rails: >-
    actioncable actionmailbox actionmailer actionpack actiontext actionview activejob activemodel activerecord activestorage
    activesupport railties

# Words that any configuration holds, so sharing one with a title shows nothing.
commonplace: >-
  build workflow pipeline job stage step run script name action check config configuration project file code version true
  false all only checkout set path line

# Words that tie no file to an issue.
filler: >-
  a an and are as at be but by can do for from has have if in into is it its no not of on or so that the then this to was we
  when with add fix make use update change remove new should src lib main app test spec index java com org mod init pkg py js
