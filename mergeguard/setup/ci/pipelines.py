"""Which jobs a pipeline gets, those of its child pipelines included."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from mergeguard.setup.ci.conditions import RuleContext, variables_of
from mergeguard.setup.ci.config import Config
from mergeguard.setup.ci.documents import Values, is_true, items, mapping, words
from mergeguard.setup.ci.worlds import World

_DEFAULT_STAGES = ["build", "test", "deploy"]
_DEEPEST_CHILD = 2


@dataclass(frozen=True)
class Start:
    """How a job enters a pipeline."""

    when: str
    may_fail: bool
    needs: Any
    scope: RuleContext


@dataclass(eq=False)
class Pipeline:
    config: Config
    trigger: "JobDefinition | None" = None
    added_rules: Any = None
    """Workflow rules that stand in where the configuration has none."""

    @cached_property
    def workflow_rules(self) -> list[Any]:
        return items(mapping(self.config.keyword("workflow")).get("rules")) or items(self.added_rules)

    @cached_property
    def variables(self) -> dict[str, str]:
        return variables_of({"variables": self.config.keyword("variables")})

    @cached_property
    def stages(self) -> list[str]:
        named = words(self.config.keyword("stages")) or _DEFAULT_STAGES
        return [".pre", *(stage for stage in named if stage not in (".pre", ".post")), ".post"]

    @cached_property
    def jobs(self) -> dict[str, "JobDefinition"]:
        return {name: JobDefinition(name, fields, self) for name, fields in self.config.jobs().items()}

    def is_created(self, world: World) -> bool:
        scope = RuleContext(self.config.event, self.variables, world, self.config.files)
        return scope.rule(self.workflow_rules or None) is not None

    def family(self) -> Iterator["JobDefinition"]:
        for job in self.jobs.values():
            yield job
            yield from job.child.family() if job.child else ()


@dataclass(eq=False)
class JobDefinition:
    name: str
    fields: Values = field(repr=False)
    pipeline: Pipeline = field(repr=False)

    @property
    def stage(self) -> str:
        return next(iter(words(self.fields.get("stage"))), "test")

    @property
    def is_whole(self) -> bool:
        """If not, it only overrides some keys of a job in a file that was not read."""
        return not self.fields.keys().isdisjoint({"script", "trigger", "run"})

    @property
    def lineage(self) -> tuple[str, ...]:
        return (*(self.pipeline.trigger.lineage if self.pipeline.trigger else ()), self.name)

    @property
    def origin(self) -> str:
        return self.pipeline.config.origins[self.name]

    @cached_property
    def child(self) -> Pipeline | None:
        entries, own = mapping(self.fields.get("trigger")).get("include"), self.pipeline.config
        if not entries or len(self.lineage) > _DEEPEST_CHILD:
            return None
        config = Config(own.files, own.event.child)
        config.include(entries)
        return Pipeline(config, self)

    @property
    def has_unread_child(self) -> bool:
        return bool(self.child and (self.child.config.unfollowed or self.child.config.missing))

    def tags(self, start: Start) -> list[str]:
        inherited = mapping(self.fields.get("inherit")).get("default", "true")
        default = (
            self.pipeline.config.keyword("default")
            if is_true(inherited) or "tags" in items(inherited)
            else {}
        )
        return [
            start.scope.expanded(tag) for tag in words(self.fields.get("tags", mapping(default).get("tags")))
        ]

    def start(self, world: World) -> Start | None:
        """None if it is not created. A child's job is as manual, and as free to fail, as its trigger job."""
        pipeline, config = self.pipeline, self.pipeline.config
        above = pipeline.trigger.start(world) if pipeline.trigger else None
        if pipeline.trigger and not above:
            return None
        forwarded = above.scope.variables if above else {}

        def scope(variables: dict[str, str]) -> RuleContext:
            return RuleContext(config.event, variables | forwarded, world, config.files)

        workflow = scope(pipeline.variables).rule(pipeline.workflow_rules or None)
        if workflow is None or any(scope({}).rule(rules) is None for rules in config.conditions[self.name]):
            return None
        variables = self._inherited(pipeline.variables | variables_of(workflow)) | variables_of(self.fields)
        rule = scope(variables).rule(self.fields.get("rules"))
        has_rules = isinstance(self.fields.get("rules"), list)
        if rule is None or not (
            has_rules or scope(variables).allows(self.fields, has_workflow=bool(pipeline.workflow_rules))
        ):
            return None
        when = str(rule.get("when") or self.fields.get("when") or "on_success")
        # Only the job's own `when: manual` implies `allow_failure` (lib/gitlab/ci/config/entry/job.rb).
        implied = "true" if self.fields.get("when") == "manual" else "false"
        may_fail = is_true(rule.get("allow_failure", self.fields.get("allow_failure", implied)))
        if above:
            when, may_fail = "manual" if above.when == "manual" else when, may_fail or above.may_fail
        needs = rule.get("needs", self.fields.get("needs"))
        return (
            None if when == "never" else Start(when, may_fail, needs, scope(variables | variables_of(rule)))
        )

    def _inherited(self, variables: dict[str, str]) -> dict[str, str]:
        wanted = mapping(self.fields.get("inherit")).get("variables", "true")
        return variables if is_true(wanted) else {k: v for k, v in variables.items() if k in items(wanted)}
