package denial

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/draft"
	"clustertrail/internal/sorted"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/principal"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

type (
	denialRule = rule.Rule[*request]
	findings   = []incident.Finding
)

// finding is a finding about a request, while it is being written. Its methods add the evidence and the fixes
// that several rules share.
type finding struct {
	draft.Finding
	r *request
}

func (r *request) finding(confidence incident.Confidence) *finding {
	return &finding{draft.New(confidence, ""), r}
}

// shareIfKnown ties the finding to others with the same thing to repair. An unknown thing would tie them all.
func (f *finding) shareIfKnown(ruleID string, thing ...string) {
	if !slices.Contains(thing, "") {
		f.Share(ruleID, thing...)
	}
}

// doFirst puts a step before the others.
func (f *finding) doFirst(prose string, paste ...string) {
	f.Fix.Steps = lo.Uniq(slices.Insert(f.Fix.Steps, 0, incident.Do(prose, paste...)))
}

// askIfIntended makes the fix start by asking whether the call should be made, unless the caller is known to need it.
func (f *finding) askIfIntended() {
	r := f.r
	if r.foreseen || len(r.Lacks) > 0 || r.who.needs(r.Action) || r.who.from.Via == cluster.ControlPlane || r.isNodesOwn() {
		return
	}
	f.Advise("If the call is intended, %s", uncapital(f.Fix.Summary))
	f.doFirst("First ask the caller's owner whether it should make this call. If not, the denial is right: grant nothing.")
}

// citePolicies names the caller's policies, if they were read.
func (f *finding) citePolicies() {
	switch id := f.r.identity; {
	case id.err != nil:
	case len(id.Sources) == 0:
		f.Cite("%s has no policies.", lastSegment(id.ARN))
	default:
		names := each(id.Sources, func(source account.Policy) string { return principal.Label(source) + labelled(" ", source.Version) })
		f.Cite("Policies read: %s.", logtext.List(names, 2*maxListed))
	}
}

// surest returns the statements that apply, or failing those, that may.
func surest(matches policy.Matches) policy.Matches {
	return matches.AtLeast(max(matches.Apply(), policy.Maybe))
}

func (f *finding) citeAllows(result policy.Result) {
	for _, m := range surest(result.Allows) {
		limit := lo.Ternary(m.Applies() == policy.Maybe, " on some resources or conditions", "")
		f.Cite("%s allows it%s.", capital(m.String()), limit)
	}
}

func (f *finding) citeDenies(result policy.Result) {
	for _, m := range surest(result.Denies) {
		verb := lo.Ternary(m.Applies() == policy.Maybe, "may deny", "denies")
		conditions := strings.Join(each(m.Statement.Conditions(), policy.Condition.String), " and ")
		f.Cite("%s %s it%s.", capital(m.String()), verb, labelled(" when ", conditions))
	}
}

// citeUnmet describes each condition that is not shown to hold, in the Allows that otherwise fit.
func (f *finding) citeUnmet(asked policy.Request, allows policy.Matches) {
	for _, m := range allows {
		if m.Principal == policy.No || m.Resource == policy.No {
			continue
		}
		for _, c := range m.Failed {
			values, _ := asked.Context.Lookup(c.Key)
			f.Cite("%s needs %s, and that key is %s.", capital(m.String()), c, cmp.Or(listed(values), "absent"))
		}
		for _, c := range m.Undecided {
			f.Cite("%s needs %s, which the input does not show.", capital(m.String()), c)
		}
	}
}

// citeGuard says whom the resource's own policy does let in, and what in it keeps the caller out.
func (f *finding) citeGuard() {
	g := f.r.guard
	f.citeDenies(g.Result)
	if g.err != nil || g.Denies.Apply() == policy.Yes || f.r.Explicit {
		return
	}
	if len(g.Allows) == 0 {
		f.Cite("%s allows that action to no one.", capital(g.document.Name))
	}
	for _, m := range lo.Take(g.Allows, maxListed) {
		if m.Principal == policy.No {
			f.Cite("%s allows that action to %s.", capital(m.String()), cmp.Or(listed(principalsOf(m)), "others"))
		} else if m.Resource == policy.No {
			f.Cite("%s allows it to the caller, but only on %s.", capital(m.String()), resourcesOf(m.Statement))
		}
	}
	for _, m := range lo.Take(g.otherAllows(f.r.asked), 3) {
		f.Cite("%s allows the caller only %s.", capital(m.String()), listed(m.Statement.Action))
	}
	f.citeDeleted()
	f.citeUnmet(f.r.asked, g.Allows)
}

// citeDeleted names the statements that may have let the caller in before its role was made again.
func (f *finding) citeDeleted() (found bool) {
	for _, m := range f.r.guard.Allows {
		if gone := deleted(principalsOf(m)); len(gone) > 0 {
			found = true
			f.Cite("%s has the id of a deleted role or user: %s. A new one with the same name has another id, and does not match.",
				capital(m.String()), logtext.List(gone, 3))
		}
	}
	return found
}

func principalsOf(m policy.Match) []string {
	return sorted.Set(lo.Flatten(lo.Values(m.Statement.Principal)))
}

func resourcesOf(s policy.Statement) string {
	return cmp.Or(listed(s.Resource), "all but "+listed(s.NotResource))
}
