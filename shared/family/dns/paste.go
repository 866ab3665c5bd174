package dns

import (
	"cmp"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/known"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/dnsname"
	"clustertrail/shared/internal/platform"
	"clustertrail/shared/lazyre"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

// refusal is one complaint of an InvalidChangeBatch error in a log.
type refusal struct {
	// Name is the record's, if the message has it. Domain is as for a lookup.
	Name    string `json:"name,omitempty"`
	Domain  string `json:"domain,omitempty"`
	Zone    string `json:"zone,omitempty"`
	Message string `json:"message"`
}

func (r refusal) compare(other refusal) int {
	return cmp.Or(
		cmp.Compare(other.Domain, r.Domain),
		cmp.Compare(r.Name, other.Name),
		cmp.Compare(r.Message, other.Message),
		cmp.Compare(r.Zone, other.Zone),
	)
}

const maxHost = 253

func read(paste rule.Paste) ([]rule.Observation[state], error) {
	matches := known.Pasted(paste.Text).For("dns")
	s := state{
		Lookups:  sortedSet(lookupsIn(matches), lookup.compare),
		Refusals: sortedSet(refusalsIn(matches), refusal.compare),
	}
	if len(s.Lookups)+len(s.Refusals) == 0 {
		return nil, nil
	}
	return []rule.Observation[state]{{Key: "paste", State: s}}, nil
}

// lookupsIn leaves out the lookups that the same log later shows succeeding.
func lookupsIn(matches []known.Match) []lookup {
	// These are positions in the log.
	failedAt, answeredAt, reachedAt := map[lookup]int{}, map[string]int{}, map[string]int{}
	apiUpAt, bootedAt := -1, -1
	for _, m := range matches {
		name := dnsname.Canonical(m.Captures["name"])
		switch {
		case m.Captures["api"] != "":
			apiUpAt = max(apiUpAt, m.Last)
		case m.Captures["ignition"] != "":
			bootedAt = max(bootedAt, m.Last)
		case m.Entry.ID == "lookup-succeeded":
			reachedAt[name] = max(reachedAt[name], m.Last)
		case m.Entry.Rule == unresolvedID && len(name) <= maxHost:
			l := lookupOf(name, m)
			failedAt[l] = max(failedAt[l], m.Last)
			if l.answered() {
				answeredAt[name] = max(answeredAt[name], m.Last)
			}
		}
	}
	var lookups []lookup
	for l, at := range failedAt {
		isBootName := strings.HasPrefix(l.Name, cluster.APIInt) || strings.HasPrefix(l.Name, "ignition-server")
		resolvedLater := reachedAt[l.Name] > at || strings.HasPrefix(l.Name, cluster.API) && apiUpAt > at ||
			isBootName && bootedAt > at
		// A host that is booting has no resolver at first.
		if !resolvedLater && (l.answered() || at >= answeredAt[l.Name]) {
			lookups = append(lookups, l)
		}
	}
	return lookups
}

func lookupOf(name string, m known.Match) lookup {
	l := lookup{Name: name, Resolver: strings.Trim(m.Captures["resolver"], "[]"),
		Failure: cmp.Or(m.Captures["failure"], noSuchHost)}
	if m.Captures["rcode"] == account.ServFail {
		l.Failure = misbehaving
	}
	if m.Captures["nslookup"] != "" {
		l.Resolver = m.Captures["server"]
	}
	l.Domain = openShiftDomain(name, m.Captures)
	if domain := kOpsDomain(name, m); domain != "" {
		l.Domain, l.Platform = domain, platform.KOps.ID
	}
	return l
}

// ownName is one that only an OpenShift cluster has: api-int, a route that all of them have, or a hosted cluster's.
var ownName = lazyre.New(`^api-int\.(.+)$|\.([^.]+\.hypershift\.local)$|` +
	`^(?:oauth-openshift|console-openshift-console|canary-openshift-ingress-canary)\.apps\.(.+\..+)$`)

// openShiftDomain returns the domain of the OpenShift cluster that the log shows a name to belong to, if any.
func openShiftDomain(name string, captures map[string]string) string {
	if match := ownName.FindStringSubmatch(name); match != nil {
		return cmp.Or(match[1:]...)
	}
	domain := cluster.DomainOfName(name)
	if _, under, found := strings.Cut(name, ".apps."); found {
		domain = under
	}
	if domain == dnsname.Canonical(captures["api_domain"]) || domain == dnsname.Canonical(captures["internal_domain"]) {
		return domain
	}
	return ""
}

func kOpsDomain(name string, m known.Match) string {
	for _, prefix := range platform.KOps.NodeNames {
		domain, found := strings.CutPrefix(name, prefix+".")
		if found && (m.Platform == platform.KOps.ID || strings.HasPrefix(name, "kops-")) {
			return domain
		}
	}
	if domain := dnsname.Canonical(m.Captures["kops_domain"]); name == cluster.API+domain {
		return domain
	}
	return ""
}

func refusalsIn(matches []known.Match) []refusal {
	var serious, harmless, unknown []refusal
	seen := map[string]bool{}
	for _, m := range matches {
		if m.Entry.Rule != changeRejectedID || seen[m.Message.Text] {
			continue
		}
		seen[m.Message.Text] = true
		complaints := complaintsIn(m.Message.Text)
		for _, c := range complaints {
			r := refusal{Name: c.name, Domain: openShiftDomain(c.name, m.Captures), Zone: m.Captures["zone"], Message: c.words}
			if !c.harmless() {
				serious = append(serious, r)
			} else if !isChallenge(c.name) {
				harmless = append(harmless, r)
			}
		}
		words := logtext.Cut(logtext.Redact(strings.Trim(m.Captures["complaints"], `", `)), maxMessage)
		if len(complaints) == 0 && !strings.Contains(words, challengeLabel) {
			unknown = append(unknown, refusal{Zone: m.Captures["zone"], Message: words})
		}
	}
	// A deletion of what is gone matters to its reader only when nothing worse was refused.
	return lo.CoalesceSliceOrEmpty(serious, harmless, unknown)
}
