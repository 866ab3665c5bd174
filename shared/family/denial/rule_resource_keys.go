package denial

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	kms "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/sorted"
	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/keypolicy"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
)

func hasManagedKey(secret account.Secret) bool {
	return secret.Key == "" || strings.HasSuffix(secret.Key, "alias/aws/secretsmanager")
}

// findSecretKey follows "Access to KMS is not allowed" to the key, which that message does not name.
func (r *request) findSecretKey(ctx context.Context) {
	if r.Fault != throughKMS || r.Params.Secret == "" {
		return
	}
	secret, err := r.readerOf(r.Params.Secret).Secret(ctx, r.Params.Secret)
	switch owner := ownerOf(secret.ARN); {
	case err != nil:
	case hasManagedKey(secret) && owner != "" && r.who.Account != "" && owner != r.who.Account:
		r.Fault, r.Resource = managedSecretKey, secret.ARN
	case hasManagedKey(secret):
	case isKey(secret.Key):
		r.Resource = secret.Key
	default:
		key, _ := r.readerOf(secret.ARN).Key(ctx, secret.Key) // Without it, the key stays unknown.
		r.Resource = aws.ToString(key.Arn)
	}
}

// warnOfSecretKey adds what will refuse another account's read of a secret once the policies allow it.
func (f *finding) warnOfSecretKey(ctx context.Context) {
	r := f.r
	if r.Action != "secretsmanager:GetSecretValue" || !r.crossesAccounts() {
		return
	}
	switch secret, err := r.home().Secret(ctx, r.asked.Resource); {
	case err != nil:
	case hasManagedKey(secret):
		f.Do("That is not enough: the secret is under aws/secretsmanager, which no other account can use. " +
			"Its owner must encrypt it with a key of their own, and both sides must allow kms:Decrypt on that key.")
	default:
		f.Do("The caller also needs kms:Decrypt on " + secret.Key + ", in its own policies and in the key's.")
	}
}

// citeGrants says why the key's grants to the caller do not let the call through.
func (f *finding) citeGrants() {
	if f.r.guard.key == nil {
		return
	}
	for _, grant := range lo.Take(f.r.guard.key.GrantsTo(f.r.asked.Principal), 3) {
		limits := lo.FromPtr(grant.Constraints)
		wanted := lo.Assign(limits.EncryptionContextEquals, limits.EncryptionContextSubset)
		pairs := each(sorted.Keys(wanted), func(key string) string { return key + "=" + wanted[key] })
		f.Cite("Grant %s allows the caller only %s%s.", aws.ToString(grant.GrantId),
			listed(each(grant.Operations, func(o kms.GrantOperation) string { return string(o) })),
			labelled(", with the encryption context ", listed(pairs)))
	}
}

// secretKeyRefuses finds another account's secret under the AWS managed key, which no policy can open to the caller.
// With the policies in order, the key is the next thing to refuse.
func secretKeyRefuses(ctx context.Context, r *request) bool {
	if r.Action != "secretsmanager:GetSecretValue" || !r.bare() || !r.crossesAccounts() || r.allowed() == policy.No {
		return false
	}
	secret, err := r.home().Secret(ctx, r.asked.Resource)
	return err == nil && hasManagedKey(secret)
}

func secretUnderManagedKey(r *request) *finding {
	secret := r.asked.Resource
	region := cmp.Or(r.readerOf(secret).Region, "REGION")
	f := r.finding(incident.Confirmed)
	f.Say("The %s is encrypted with the AWS managed key aws/secretsmanager, which no other account can use.",
		strings.TrimPrefix(describeResource(secret), "the "))
	f.Cite("The caller is in another account than the secret. The policy of an AWS managed key cannot be changed.")
	f.shareIfKnown(resourcePolicyID, secret)
	f.Advise("Ask the secret's owner to encrypt it with a key of their own, and to let the caller use that key.")
	f.Do("In the secret's account, pick or create a KMS key. Use its ARN for KEY_ARN below.")
	f.Then(keypolicy.Admit(region, "KEY_ARN", keypolicy.Use(cmp.Or(r.identity.ARN, unknownResource), "kms:Decrypt")))
	f.Do("Encrypt the secret with that key.",
		awscli.Command(region, "secretsmanager update-secret --secret-id %s --kms-key-id KEY_ARN",
			cmp.Or(secret, "SECRET_ARN")))
	f.Do("In the caller's account, allow kms:Decrypt on that key to " + r.who.name() + ".")
	f.askIfIntended()
	return f
}

// unusableKey is for KMS's message that gives three causes, and often no key.
func unusableKey(r *request) *finding {
	region := r.who.Region
	f := r.finding(incident.Possible)
	f.Say("The key is not in %s, or its policy does not let %s call %s.",
		cmp.Or(region, "the region that was called"), r.who.name(), r.action())
	f.citeAllows(r.own)
	f.Advise("Call KMS in the key's own region. If the caller does, ask the key's owner to allow it in the key policy.")
	f.Do("Compare the region in the key's ARN with the caller's, such as its AWS_REGION.")
	use := keypolicy.Use(cmp.Or(r.identity.ARN, unknownResource), r.Action)
	f.Then(keypolicy.Admit(r.who.region(), cmp.Or(r.Resource, "KEY_ARN"), use))

	keys := lo.FlatMap(r.own.Allows.AtLeast(policy.Maybe), func(m policy.Match, _ int) []string { return m.Statement.Resource })
	regions := sorted.Set(each(keys, regionOf)) // "*" has no region, and so fits any.
	if region != "" && len(regions) > 0 && !slices.Contains(regions, "") && !slices.Contains(regions, region) {
		f.Confidence = incident.Likely
		f.Say("The call went to KMS in %s, and the keys that the caller may use are in %s.", region, logtext.List(regions, 3))
		f.Cite("The caller's policies allow %s.", logtext.List(sorted.Set(keys), 3))
	}
	return f
}
