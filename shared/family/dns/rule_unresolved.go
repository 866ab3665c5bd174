package dns

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"clustertrail/internal/draft"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/dnsname"
	"clustertrail/shared/incident"
	"clustertrail/shared/logtext"
	"clustertrail/shared/rule"
)

const unresolvedID = "dns.unresolved"

// unresolved must be the last rule, since it looks at what the others found.
var unresolved = rule.Rule[*clusterDNS]{
	Doc: rule.Doc{
		ID:    unresolvedID,
		Title: "A lookup of a cluster's name failed",
		When:  "A log shows a lookup of a cluster's name failing. No other rule explains it, or there is no account to look at.",
		Fix:   "Run the commands that tell the possible causes apart.",
	},
	Check: check(func(ctx context.Context, c *clusterDNS) (faults []fault, _ error) {
		names := distinct(c.lookups, func(l failedLookup) string { return l.Name })
		slices.SortFunc(names, c.byImportance)
		for n, name := range names {
			lookups := filter(c.lookups, func(l failedLookup) bool { return l.Name == name })
			if slices.ContainsFunc(c.faults, func(f fault) bool { return slices.ContainsFunc(lookups, f.explains) }) {
				continue
			}
			if len(faults) == maxUnresolved {
				return faults, rule.Gap("Lookups of " + logtext.List(names[n:], 5) + " failed too, and were not examined.")
			}
			faults = append(faults, unexplained(ctx, c, lookups))
		}
		return faults, nil
	}),
}

const maxUnresolved = 3

// question is a name that did not resolve, and what is known of where it should.
type question struct {
	failedLookup
	// base is the domain of its public zone. private means that no public zone is meant to have the name.
	base    string
	private bool
	// The rest is what public DNS says now. Whatever could not be asked is false.
	resolves, delegated bool
}

// unexplained takes the failed lookups of one name.
func unexplained(ctx context.Context, c *clusterDNS, lookups []failedLookup) fault {
	q := question{failedLookup: lookups[0]}
	q.base = baseDomain(cmp.Or(c.Domain, q.Domain, q.Name))
	if len(q.inPublic) > 0 {
		q.base = q.inPublic[0].Zone.Name
	}
	q.private = strings.HasPrefix(q.Name, cluster.APIInt) || c.platform.PrivateLink && dnsname.Within(q.Name, c.Domain) ||
		len(q.inPublic) == 0 && len(q.inPrivate) > 0

	f := fault{Finding: draft.New(incident.Possible, q.Name), names: []string{q.Name}}
	f.symptom = q.Name + " does not resolve"
	f.detail = "A lookup of " + q.Name + " " + q.failure()
	f.Evidence = append(distinct(lookups, failedLookup.evidence), aboutResolver(q.Resolver)...)
	if !q.private {
		q.askPublicDNS(ctx, c.Reader, &f)
	}
	causes := q.possibleCauses()
	for _, cause := range causes[1:] {
		f.Cite("It could also be that %s.", cause)
	}
	f.Say("%s. The cause is not proven. The most likely one is that %s.", f.detail, causes[0])
	f.Advise("Run these checks to tell the causes apart.")
	q.adviseChecks(&f)
	if !c.Alive {
		f.Do("Or run clustertrail explain on this log again with --live, and credentials for the cluster's account.")
	}
	return f
}

func (q *question) askPublicDNS(ctx context.Context, reader *account.Reader, f *fault) {
	address, err := reader.PublicDNS(ctx, q.Name, "A")
	if len(address.Values) > 0 {
		q.resolves = true
		f.Cite("Public DNS resolves the name now.")
		if q.Resolver != "" {
			f.symptom += " at " + q.Resolver
		}
		return
	}
	if err == nil {
		f.Cite("Public DNS has no address for it either: %s.", address.Rcode)
	}
	switch servers, _ := reader.PublicDNS(ctx, q.base, "NS"); {
	case len(servers.Values) > 0:
		q.delegated = true
		f.Cite("Public DNS gives the name servers of %s as %s.", q.base, sortedList(servers.Values))
	case servers.Rcode == account.NXDomain:
		f.Confidence = incident.Likely
		f.Cite("Public DNS answers NXDOMAIN for %s.", q.base)
	}
}

func aboutResolver(address string) []string {
	switch {
	case slices.Contains(clusterResolvers, address):
		return []string{address + " is the cluster's own DNS, which asks the nodes' resolver."}
	case strings.HasPrefix(address, "127."):
		return []string{address + " is a stub on the host, and does not show which server it asked."}
	case strings.HasSuffix(address, ".2"):
		return []string{address + " looks like the resolver of a VPC, which is at the VPC's first address plus two."}
	}
	return nil
}

// possibleCauses lists those that fit, the likeliest first.
func (q question) possibleCauses() []string {
	var (
		undelegated  = q.base + " is not registered, or not delegated to its public hosted zone"
		misdelegated = q.base + " is delegated to a duplicate or a deleted zone"
		unassociated = "the name is only in a private zone that is not associated with the VPC that asked"
		diverted     = "a private zone, a forwarding rule or a custom DNS server answers for the domain at that resolver"
		noRecord     = "the record was deleted or never written"
	)
	causes := []string{undelegated, misdelegated, diverted, unassociated, noRecord}
	switch {
	case !q.answered():
		causes = []string{
			"the resolver cannot be reached from that host",
			"enableDnsSupport is off in the VPC",
			"a forwarding rule's servers do not answer",
		}
	case q.private && q.askedInPublic():
		causes = []string{"the name is only in a private zone, which a resolver on the internet cannot see", noRecord}
	case q.private:
		causes = []string{unassociated, noRecord, "enableDnsSupport or enableDnsHostnames is off in the VPC", diverted}
	case q.resolves:
		causes = []string{diverted, "the resolver had cached the answer from before the record was written"}
	case q.Failure == misbehaving:
		causes = []string{misdelegated, "DNSSEC is broken for " + q.base, diverted}
	case q.delegated:
		causes = []string{diverted, unassociated, noRecord, misdelegated}
	}
	hasRecord := len(q.inPublic)+len(q.inPrivate) > 0
	return filter(causes, func(cause string) bool { return cause != noRecord || !hasRecord })
}

func (q question) adviseChecks(f *fault) {
	ask := logtext.Command("dig", "+short", q.Name)
	askThere := ask
	if q.Resolver != "" && (!q.private || !q.askedInPublic()) {
		askThere += " " + logtext.Quote("@"+q.Resolver)
	}
	if q.private {
		f.Do("Check that the private zone lists the VPC that asked, and holds the record:",
			inZonesOf(q.Name, q.inPrivate.zones(), "route53 get-hosted-zone --id"),
			inZonesOf(q.Name, q.inPrivate.zones(), "route53 list-resource-record-sets --hosted-zone-id"))
		f.Do("From a host in a VPC that should have the zone, ask its resolver:", askThere)
		return
	}
	f.Do("Compare the name servers in public DNS with those of the hosted zone. If they are missing or differ, that is the cause:",
		logtext.Command("dig", "NS", q.base, "+trace"), inZonesOf(q.Name, q.inPublic.zones(), "route53 get-hosted-zone --id"))
	f.Do("On the host that failed, ask its resolver and a public one. "+
		"If only the public one answers, look for a private zone or a forwarding rule:", askThere, ask+" @1.1.1.1")
}
