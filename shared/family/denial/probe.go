package denial

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/internal/sorted"
	"clustertrail/shared/cluster"
	"clustertrail/shared/component"
	"clustertrail/shared/event"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

// A probe is ProbeActions distinct actions, over ProbeServices services, within ProbeWindow.
const (
	ProbeActions  = 15
	ProbeServices = 5
	ProbeWindow   = 10 * time.Minute
)

const (
	day = 24 * time.Hour
	// maxActionTies leaves room in an incident for the ties by minute that take over beyond it.
	maxActionTies = 200
)

var probing = rule.Doc{
	ID:    "audit.probing",
	Title: "One caller is denied many different calls in a short time",
	When: "One principal, in one cluster or in none, is denied 15 or more distinct actions over 5 or more services " +
		"within 10 minutes. Harmless denials and the actions of its component's reference policy do not count.",
	Fix: "Find the caller and what its sessions did. It never advises granting the actions.",
}

// Probes is the family that looks at all of a principal's denials together.
var Probes = rule.Define(rule.Spec[attempts]{
	Name:      "probe",
	Rules:     []rule.Doc{probing},
	Observe:   observeAttempt,
	Merge:     mergeAttempts,
	Routine:   routineAttempts,
	Tolerated: toleratedActions,
	Examine:   examineAttempts,
})

// routineAttempts keeps a caller's attempts in step with its denials, which must not be posted ahead of their probe.
func routineAttempts(seen attempts) bool { return lo.EveryBy(seen.callers(), showsNoCluster) }

// toleratedActions lists a caller's denied actions, if they are too few or span too few services to make a probe.
func toleratedActions(seen attempts) []string {
	actions := sorted.Set(each(seen.Tried, func(a attempt) string { return a.Action }))
	if len(actions) >= ProbeActions && len(servicesOf(actions)) >= ProbeServices {
		return nil
	}
	return actions
}

func servicesOf(actions []string) []string { return sorted.Set(each(actions, serviceOf)) }

func examineAttempts(ctx context.Context, env rule.Env, subjects []rule.Subject[attempts]) []incident.Report {
	x := newExamination(env)
	return lo.FlatMap(subjects, func(subject rule.Subject[attempts], _ int) []incident.Report { return x.probes(ctx, subject) })
}

// observeAttempt files a denial under its day, and near midnight under the other day too, where it informs but does not count.
func observeAttempt(e event.Event) []rule.Observation[attempts] {
	call, denied := Of(e)
	if !denied || call.Harmless != "" || call.Action == webIdentityAction ||
		component.ByID(call.Caller.Component).Lists(call.Action) {
		return nil
	}
	from := call.Caller
	seen := originsOf(sample{Call: call, SourceIP: short(e.Call.SourceIP), userAgent: short(e.Call.UserAgent)})
	var observations []rule.Observation[attempts]
	for _, start := range slices.Compact([]time.Time{e.Time.Add(-ProbeWindow).Truncate(day),
		e.Time.Add(ProbeWindow).Truncate(day)}) {
		observations = append(observations, rule.Observation[attempts]{
			Key:     strings.Join([]string{from.Account, from.Principal, from.Issuer, start.Format(time.DateOnly)}, "|"),
			Context: !start.Equal(e.Time.Truncate(day)),
			State: attempts{
				Day: start, origins: seen,
				Caller: cluster.Caller{Account: from.Account, Region: from.Region,
					Principal: from.Principal, Issuer: from.Issuer},
				Tried: []attempt{{
					Action: logtext.Cut(call.Action, maxAction), Session: from.Anonymous().Session, Component: from.Component,
					Bursts: []burst{{e.Time.Unix(), e.Time.Unix(), 1}},
				}},
			},
		})
	}
	return observations
}

// prober is a principal in one cluster, or in none.
type prober struct {
	caller
	// traceErr is what could not be read of its cluster.
	traceErr error
	tried    []attempt
}

func (x examination) probes(ctx context.Context, subject rule.Subject[attempts]) []incident.Report {
	// Nearly every principal ends here, with no read.
	if len(probed(subject.State.Tried)) == 0 {
		return nil
	}
	var reports []incident.Report
	probers := x.probers(ctx, subject.State)
	for _, key := range sorted.Keys(probers) {
		if found := probed(probers[key].tried); len(found) > 0 {
			report := probers[key].report(subject, found, x.identityOf(ctx, probers[key].caller).Refs)
			report.Part = cmp.Or(key, "none")
			report.Key = subject.State.Caller.Principal + "|" + key
			reports = append(reports, report)
		}
	}
	// A day's attempts only grow, so one probe before and one now are the same, even if its cluster was found or lost since.
	if len(reports) == 1 && len(subject.Failing) == 1 {
		reports[0].Part = sorted.Keys(subject.Failing)[0]
	}
	return reports
}

// probers splits a principal's attempts by cluster, and leaves out those that are a component's due.
func (x examination) probers(ctx context.Context, seen attempts) map[string]*prober {
	callers := seen.callers()
	cluster.Prefetch(ctx, x.Accounts, callers)
	probers := map[string]*prober{}
	for i, a := range seen.Tried {
		who, err := trace(ctx, x.Accounts, callers[i])
		if who.component.Lists(a.Action) {
			continue
		}
		key := cmp.Or(who.from.Cluster.Key(), seen.Caller.Issuer)
		if probers[key] == nil {
			probers[key] = &prober{caller: who, traceErr: err}
		}
		probers[key].tried = append(probers[key].tried, a)
	}
	return probers
}

func (p *prober) report(subject rule.Subject[attempts], found []*counted, blames []incident.Ref) incident.Report {
	report := incident.Report{Subject: subject.ID, Verdict: incident.Failing}
	for _, c := range found {
		if c.first().Truncate(day).Equal(subject.State.Day) {
			report.Tally = report.Plus(c.tally())
		}
	}
	if report.Count == 0 {
		report.Verdict = incident.Gone // It is all the other day's.
		return report
	}
	actions := sorted.Set(each(found, func(c *counted) string { return c.action }))
	services := servicesOf(actions)
	f := draft.New(incident.Likely, "")
	f.Rule = probing.ID
	f.Principal = p.Principal
	f.Say("%s was denied many unrelated calls within minutes, as when someone tests what stolen credentials can do. "+
		"A scanner looks the same.", p.subject())
	f.Cite("Services: %s.", logtext.List(services, 4*maxListed))
	f.Cite("Actions: %s.", logtext.List(actions, 3*maxListed))
	subject.State.cite(&f)
	f.Evidence = append(f.Evidence, p.evidence("")...)
	f.Fix = investigate(p.caller, subject.State.origins, report.First)
	f.Blame(blames...)
	for _, action := range lo.Take(actions, maxActionTies) {
		f.Ties.Explains = append(f.Ties.Explains, incident.Probe(p.Principal, p.from.Cluster, action))
	}
	if len(subject.State.Tried) == maxAttempts || len(actions) > maxActionTies {
		f.Ties.Explains = append(f.Ties.Explains, p.byMinute(found)...)
	}
	if len(p.tried) == maxAttempts {
		report.Count = max(report.Count, subject.Seen.Count)
		f.Cite("There were more actions than are kept. The count is all of this principal's denials that day.")
	}
	report.Diagnosis = p.diagnosis()
	report.Title = p.subject() + " is probing the account"
	report.Detail = p.subject() + " is denied many different actions across " + logtext.List(services, 3)
	report.Findings = findings{f.Finding}
	report.Severity = lo.Ternary(p.from.Via == cluster.Outside, incident.Medium, incident.High)
	rule.Unchecked(&report.Diagnosis, p.traceErr)
	return report
}

// byMinute ties all that the principal was denied during the probe. The calls that were not kept may be the first or the last.
func (p *prober) byMinute(found []*counted) []incident.Tie {
	var ties []incident.Tie
	for _, c := range found {
		for _, off := range []time.Duration{-time.Minute, 0, time.Minute} {
			ties = append(ties, probedAt(p.caller, c.first().Add(off)))
		}
	}
	return sorted.Set(ties)
}
