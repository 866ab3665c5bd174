package denial

import (
	"cmp"
	"context"
	"slices"

	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/rule"
)

// trustRequest is the call with which a binding's pods get their credentials.
func (s surveyor) trustRequest(ctx context.Context, who caller, b binding) *request {
	r := &request{env: s.Env, who: who, foreseen: true}
	r.Caller = who.Caller
	r.identity.ARN = b.role
	r.identity.Refs = []incident.Ref{incident.IAMRole(who.Account, b.role)}
	if b.via == cluster.PodIdentity {
		r.Fault = podIdentityUntrusted
		r.bindings = []binding{b}
		return r.about(ctx, podIdentityAction, "")
	}
	// An annotation can give a token another audience, but EKS's add-ons and the usual charts do not.
	if b.declared || who.component.Known() && !who.isOperator() {
		r.who.Audience = stsAudience
	}
	return r.about(ctx, webIdentityAction, "")
}

// neededRequest is for the first action that the component needs and surely will be denied. It has no action if there is none.
func (s surveyor) neededRequest(ctx context.Context, who caller, upgrade bool) *request {
	r := &request{env: s.Env, who: who, foreseen: true, identity: s.identityOf(ctx, who)}
	r.Caller = who.Caller
	r.Named = true
	if r.identity.err != nil {
		// A role that does not exist is the trust check's to report.
		r.gaps = r.identity.err
		return r
	}
	needed := who.component.Needs(who.from.Workload.Version, upgrade, r.identity.mayAllow)
	r.Lacks = lacking(needed, r.identity.Policies...)
	// Such a role may be only a step to one in another account.
	if len(r.Lacks) == len(needed) && r.identity.mayAllow(assumeRoleAction) {
		r.gaps = rule.Gap(capital(who.name()) + " can assume other roles, whose permissions were not checked.")
		return r
	}
	// Lead with an action whose loss is felt.
	slices.SortStableFunc(r.Lacks, func(a, b string) int {
		return cmp.Compare(len(who.component.Harmless[a]+who.component.Minor[a]),
			len(who.component.Harmless[b]+who.component.Minor[b]))
	})
	for _, action := range slices.Concat(r.Lacks, needed) {
		if r.identity.surelyRefuses(action) {
			return r.about(ctx, concrete(action), "")
		}
	}
	return r
}
