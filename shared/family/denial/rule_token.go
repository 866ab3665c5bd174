package denial

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/shared/account"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/platform"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

const stsAudience = "sts.amazonaws.com"

// providerARN is the provider that the role's account needs for the caller's issuer, or "".
func (r *request) providerARN() string {
	if r.who.Issuer == "" {
		return ""
	}
	return r.arnIn("iam", "", cmp.Or(r.who.Account, "ACCOUNT"), "oidc-provider/"+r.who.Issuer)
}

// audience is the token's, or else the usual one.
func (c caller) audience() string {
	if c.isOperator() {
		return cmp.Or(c.Audience, "openshift")
	}
	return cmp.Or(c.Audience, stsAudience)
}

// findProvider returns the ARN of the issuer's provider, which is empty if the account has none.
func findProvider(ctx context.Context, r *request) (string, error) {
	if r.who.Issuer == "" {
		return "", rule.ErrNotApplicable
	}
	providers, err := r.home().OIDCProviders(ctx)
	if provider, found := lo.Find(providers, func(p string) bool { return cluster.IssuerOf(p) == r.who.Issuer }); found {
		return provider, nil
	}
	return "", err
}

func readAudiences(ctx context.Context, r *request) (provider string, accepted []string, err error) {
	provider, err = findProvider(ctx, r)
	if provider == "" {
		return "", nil, cmp.Or(err, rule.ErrNotApplicable)
	}
	accepted, err = r.home().OIDCAudiences(ctx, provider)
	return provider, accepted, err
}

// tokenAccepted reports whether the provider and the role are shown to take the token, as far as either refused it.
func tokenAccepted(ctx context.Context, r *request) bool {
	provider, accepted, err := readAudiences(ctx, r)
	if r.Fault == noProvider {
		return provider != ""
	}
	audienceFits := err == nil && slices.Contains(accepted, r.who.audience())
	return audienceFits && (r.Fault == wrongAudience || r.guard.Allowed() == policy.Yes)
}

var providerMissing = denialRule{
	Doc: rule.Doc{
		ID:    "iam.oidc-provider-missing",
		Title: "IAM has no provider for the cluster's issuer",
		When:  "STS says that it found no OpenID Connect provider, or a token's issuer is not among the account's providers.",
		Fix:   "Create the provider in the role's account.",
	},
	Bites:   incident.NextCall,
	Reads:   []string{"iam:ListOpenIDConnectProviders"},
	Cleared: "IAM has an OIDC provider for the token's issuer.",
	Check:   checkProvider,
}

func checkProvider(ctx context.Context, r *request) (findings, error) {
	if r.Action != webIdentityAction || !r.bare() || r.Fault == wrongAudience {
		return nil, rule.ErrNotApplicable
	}
	provider, err := findProvider(ctx, r)
	if r.Fault != noProvider && (err != nil || provider != "") {
		return nil, err
	}
	who, issuer := r.who, cmp.Or(r.who.Issuer, "ISSUER")
	f := r.finding(incident.Confirmed)
	f.Say("The role's account has no IAM OIDC provider for the issuer %s, so none of its tokens can assume a role.",
		cmp.Or(who.Issuer, "of the cluster"))
	if provider != "" {
		f.Cite("This account has %s now. It was made since, or the role is in another account.", provider)
	} else if err == nil {
		f.Cite("None of the account's OIDC providers is for %s.", issuer)
	}
	f.shareIfKnown("iam.oidc-provider-missing", who.Account, who.Issuer)
	f.Blame(incident.OIDCProvider(who.Account, who.Issuer))
	f.Advise("Create an IAM OIDC provider for that issuer in the role's account.")
	f.Do("Run this in the role's account.",
		awscli.Global("iam create-open-id-connect-provider --url %s --client-id-list %s",
			"https://"+issuer, who.audience()))
	if platform.Of(who.from.Cluster).EKSAPI {
		f.Do("Or use eksctl, if the role is in the cluster's account.", logtext.Command("eksctl", "utils",
			"associate-iam-oidc-provider", "--cluster", who.clusterName(), "--region", who.region(), "--approve"))
	}
	return f.FoundDespite(err)
}

// checkAudience finds a token whose audience the provider does not accept, and leaves any other to checkTokenTrust.
func checkAudience(ctx context.Context, r *request) (findings, error) {
	provider, accepted, err := readAudiences(ctx, r)
	who, audience := r.who, r.who.audience()
	refused := err == nil && who.Audience != "" && !slices.Contains(accepted, audience)
	if !refused && r.Fault != wrongAudience {
		return checkTokenTrust(r)
	}
	f := r.finding(incident.Confirmed)
	f.Say("The token's audience is not among the client ids of the IAM OIDC provider.")
	f.Cite("The audience of a pod's token is %s on EKS and openshift on OpenShift%s.",
		stsAudience, labelled("; this one has ", who.Audience))
	prose := "Add the client id."
	if err == nil {
		f.Cite("%s accepts %s.", provider, cmp.Or(listed(accepted), "no audience"))
	} else {
		prose += " Replace PROVIDER_ARN with the provider's, from aws iam list-open-id-connect-providers."
	}
	f.shareIfKnown(trustID, cluster.AccountOf(who.Principal), lastSegment(who.Principal))
	f.Blame(incident.OIDCProvider(who.Account, who.Issuer))
	f.Advise("Add %s to the provider's client ids.", audience)
	f.Do(prose, awscli.Global("iam add-client-id-to-open-id-connect-provider",
		"--open-id-connect-provider-arn", cmp.Or(provider, "PROVIDER_ARN"), "--client-id", audience))
	return f.Found()
}

// checkTokenTrust is the trust check for a web identity.
func checkTokenTrust(r *request) (findings, error) {
	who, trust := r.who, r.guard
	role := cmp.Or(who.Role(), "ROLE")
	issuer, subject := cmp.Or(who.Issuer, "ISSUER"), cmp.Or(who.Subject, "system:serviceaccount:NAMESPACE:NAME")
	f := r.finding(incident.Likely)
	f.Say("The role's trust policy probably does not match the token's issuer, namespace or service account.")
	if who.Subject != "" {
		f.Cite("Presented: %s from %s.", subject, issuer)
	}
	f.blameTrust(who.Principal)
	f.addTrust(role, policy.Statement{
		Effect:    policy.Allow,
		Action:    policy.List{webIdentityAction},
		Principal: policy.Principals{"Federated": {cmp.Or(r.providerARN(), "PROVIDER_ARN")}},
		Condition: conditions{"StringEquals": {issuer + ":sub": {subject}, issuer + ":aud": {who.audience()}}},
	})
	switch {
	case account.NotFound(trust.err):
		return f.noSuchRole(who.Principal).Found()
	case who.Role() == "":
		return f.FoundDespite(errNoARN)
	case trust.err != nil:
		return f.FoundDespite(trust.err)
	case trust.Allowed() == policy.Yes && r.bare():
		return nil, nil
	case trust.Allowed() == policy.No:
		f.Confidence = incident.Confirmed
		f.Say("Role %s does not trust this token, because %s.", role, tokenFault(trust.Result, subject))
	}
	for _, trusted := range cluster.TrustedIdentities(trust.document) {
		f.Cite("Trusted by %s: %s.", role, describeTrusted(trusted))
	}
	f.citeUnmet(r.asked, trust.Allows.AtLeast(policy.Maybe))
	return f.Found()
}

func describeTrusted(trusted cluster.Trusted) string {
	return cmp.Or(listed(trusted.Subjects), "any subject") + " from " + trusted.Issuer
}

// tokenFault says which of the usual mistakes a trust policy that refuses the token has.
func tokenFault(trust policy.Result, subject string) string {
	if denies := trust.Denies.AtLeast(policy.Yes); len(denies) > 0 {
		return denies[0].String() + " denies it"
	}
	if len(trust.Allows) == 0 {
		return "its trust policy does not allow " + webIdentityAction
	}
	var failed []policy.Condition
	for _, m := range trust.Allows {
		if m.Principal != policy.No {
			failed = append(failed, m.Failed...)
		}
	}
	if len(failed) == 0 {
		return "it trusts another issuer, such as another cluster's"
	}
	for _, c := range failed {
		switch values := strings.Join(c.Values, " "); {
		case strings.HasSuffix(c.Key, ":aud") && strings.Contains(values, "system:serviceaccount:"):
			return "the service account is listed under :aud, and belongs under :sub"
		case strings.Contains(c.Operator, "StringEquals") && strings.ContainsAny(values, "*?"):
			return "the wildcard in " + values + " is plain text under StringEquals, and needs StringLike"
		}
	}
	if c := failed[0]; strings.HasSuffix(c.Key, ":sub") {
		return "it expects " + logtext.List(c.Values, 3) + ", and the caller is " + subject
	}
	return "the condition " + failed[0].String() + " does not hold"
}
