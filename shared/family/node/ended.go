package node

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/keypolicy"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

const (
	// watchEnded is how long an instance that is gone is kept in view, for what becomes of its successors.
	watchEnded = 90 * time.Minute
	// minReplacements is how many short lives make a pattern.
	minReplacements = 3
)

// followUp decides what a pool's later instances say about its earlier ones. Those that are gone look again
// on every beat, so that the instances of a pool meet here however their events trickled in.
func (c *clusterView) followUp(ctx context.Context, members []*member) {
	var shortLived []*member
	for _, m := range members {
		switch {
		case m.report.Verdict == incident.Clear, m.verdict.state == joined:
		case m.wasFailing():
			c.awaitSuccessor(ctx, m)
		case m.running():
		case m.State.neverRan() && m.pool().Group() == "":
			c.diedAtLaunch(m)
		case m.State.endedEarly() && m.pool().Tag != "":
			shortLived = append(shortLived, m)
			m.report.Verdict = incident.Gone
			c.watch(m)
		default:
			m.report.Verdict = incident.Gone
		}
	}
	if len(shortLived) > 0 {
		c.findReplacements(ctx, shortLived, members)
	}
}

// refusedKey reports whether EC2 ended an instance at launch as it does when a volume's key cannot be used.
func refusedKey(s spec) bool {
	return s.StateReason == "Client.InternalError" || strings.HasPrefix(s.StateReason, "Client.InvalidKMSKey")
}

// diedAtLaunch reports such an instance of Karpenter or a machine set. Auto Scaling reports its own, to the launch family.
func (c *clusterView) diedAtLaunch(m *member) {
	t := c.target(m.spec)
	launcher := "the role of the controller behind " + t.Pool.String()
	if t.Tags["karpenter.sh/nodepool"] != "" && t.Platform.OwnBoot {
		launcher = "Karpenter's controller role"
	}
	f := keypolicy.DiedAtLaunch(t.StateReason, launcher)
	f.Rule = "launch.kms-key"
	f.Cite("EC2 terminated %s with the reason %s.", t.Instance, t.StateReason)
	f.Then(keypolicy.FindDefault(c.cluster.Region))

	m.fail(incident.Diagnosis{Findings: []finding{f.Finding}})
	m.report.Title = "Nodes of " + cmp.Or(m.report.Group, c.cluster.Name) + " do not launch"
	m.report.Detail = "The volume's KMS key cannot be used"
	m.report.Unit = "launch"
	m.report.Standing = false
	m.report.Tally = incident.Once(m.State.Ended) // It has no event that counts as a launch.
}

// watch reports whether the instance is still worth another look.
func (c *clusterView) watch(m *member) bool {
	ended := cmp.Or(lo.Latest(m.State.Ended, m.State.Excused), m.Failing[""].At)
	if c.env.Now.Sub(ended) >= watchEnded {
		return false
	}
	m.report.LookAgain = nextBeat(c.env.Now)
	return true
}

// awaitSuccessor ends a failure once an instance that the pool launched afterwards has joined. While the failed one
// runs, the successor must be like it or from new settings: in a mixed pool, some kinds always join.
func (c *clusterView) awaitSuccessor(ctx context.Context, m *member) {
	if m.report.Verdict == incident.Gone {
		return
	}
	// A running instance is watched directly, so news of its successors can wait.
	var goodFor time.Duration
	if m.running() {
		goodFor = recallFor
	}
	question := fmt.Sprint("the nodes of ", c.cluster.Key(), m.pool(), goodFor)
	successors, err := recall(c.r, question, goodFor, func() ([]spec, error) { return c.joinedIn(ctx, m.pool()) })
	for _, next := range successors {
		fixed := fmt.Sprintf("%s, launched later by %s, has joined the cluster.", next.Instance, m.pool())
		switch {
		case !next.Launched.After(cmp.Or(m.State.Started, m.State.Ended).Add(deadlineOf(m.spec))):
		case !m.running():
			m.clear(fixed)
			return
		case next.Shape() == m.spec.Shape() || m.pool().Group() != "" && next.Settings() != m.spec.Settings():
			m.clear(fixed + " Terminate " + m.spec.Instance + ", which still runs and has not joined.")
			return
		}
	}
	if !m.running() {
		rule.Unchecked(&m.report.Diagnosis, err)
		if !c.watch(m) {
			m.report.Verdict = incident.Gone
		}
	}
}

// findReplacements reports a pool that keeps replacing its instances, unless one of them was seen to join.
func (c *clusterView) findReplacements(ctx context.Context, lives, members []*member) {
	for _, m := range members {
		if m.report.Verdict == incident.Failing && m.report.Cause().Rule != notJoined.ID {
			return // The pool has an incident that says more.
		}
		if m.wasFailing() && m.State.endedEarly() {
			lives = append(lives, m)
		}
	}
	slices.SortFunc(lives, func(a, b *member) int {
		return cmp.Or(a.State.Started.Compare(b.State.Started), cmp.Compare(a.ID, b.ID))
	})
	for _, run := range streaks(lives) {
		if !keepsReplacing(run) {
			continue
		}
		d, failing := c.diagnoseReplacements(ctx, run)
		if !failing {
			continue
		}
		survivors, err := c.joinedIn(ctx, run[0].pool())
		if slices.ContainsFunc(survivors, func(s spec) bool { return s.Launched.After(run[0].State.Started) }) {
			continue
		}
		rule.Unchecked(&d, err)
		for _, m := range slices.DeleteFunc(run, (*member).wasFailing) {
			m.fail(d)
			m.report.Title = "Instances of " + m.report.Group + " keep being replaced"
			m.report.Standing = false
		}
	}
}

// streaks splits lives, which are in order of launch, wherever the pool was calm for long.
func streaks(lives []*member) [][]*member {
	var runs [][]*member
	for n, m := range lives {
		if n == 0 || m.State.Started.Sub(lives[n-1].State.Ended) > shortLife {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], m)
	}
	return runs
}

// keepsReplacing wants a second generation: instances that were launched and ended together are one event.
func keepsReplacing(run []*member) bool {
	first, last := run[0].State, run[len(run)-1].State
	return len(run) >= minReplacements && last.Started.Sub(first.Started) > first.Ended.Sub(first.Started)/2
}

// failedHealthCheck leaves out the check which only notices that someone else ended the instance.
func (m *member) failedHealthCheck() bool {
	why := m.State.Replaced
	if strings.Contains(why, "terminated or stopped") {
		return strings.HasSuffix(m.spec.StateReason, ".InternalError")
	}
	return strings.Contains(why, "check")
}

// diagnoseReplacements needs a sign of failure, since short lives are routine: a fatal console line, failed health
// checks, or an instance that was seen not to join.
func (c *clusterView) diagnoseReplacements(ctx context.Context, run []*member) (d incident.Diagnosis, failing bool) {
	last := run[len(run)-1]
	t := c.target(last.spec)
	t.Subnet = "" // It has ended, so only its console is judged.
	t.readUserData(ctx, idsOf(run)...)
	t.readConsole(ctx, last.spec.Instance)
	rule.Judge(ctx, c.env, causes, t, &d)

	if t.log.fatal() == "" || len(d.Findings) == 0 {
		seenFailing := slices.ContainsFunc(run, func(m *member) bool { return m.Failing[""].Rule == notJoined.ID })
		if !seenFailing && lo.CountBy(run, (*member).failedHealthCheck) < minReplacements {
			return d, false
		}
		d.Findings = []finding{t.replacedSoon()}
	}
	cause := &d.Findings[0]
	for _, m := range run[:minReplacements] {
		life := logtext.Count(int(m.State.Ended.Sub(m.State.Started).Minutes()), "minute")
		end := cmp.Or(m.State.Replaced, "terminated")
		cause.Evidence = append(cause.Evidence, fmt.Sprintf("%s ran for %s, and was %s.", m.State.Instance, life, end))
	}
	cause.Ties.Blames = append(cause.Ties.Blames, t.templateRefs(ctx)...)
	return d, true
}

func (t *target) replacedSoon() finding {
	f := draft.New(incident.Likely, t.Pool.Name())
	f.Rule = notJoined.ID
	f.Say("%s keeps replacing instances soon after their launch, and none was seen to join.", draft.Capital(t.Pool.String()))
	f.Advise("Keep one instance running long enough to read its console and its kubelet's log.")
	if group := t.Pool.Group(); group != "" {
		f.Do("See why each was terminated.",
			t.aws("autoscaling describe-scaling-activities --auto-scaling-group-name %s --max-items 10", group))
		f.Do("Pause the replacements. Resume the process afterwards.",
			t.aws("autoscaling suspend-processes --auto-scaling-group-name %s --scaling-processes ReplaceUnhealthy", group))
	}
	f.Then(t.readConsoleStep(t.Instance))
	return f.Finding
}
