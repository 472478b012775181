// SPDX-License-Identifier: GPL-2.0-only
/* Tests the parsing of rights, the sum of grants, and the rights that a request needs. */
#include <kunit/test.h>

#include "../attr.h"
#include "../rights.h"

/* Ids that no machine under test uses. */
#define USER 3000000001U
#define MAIN_GROUP 3000000002U
#define OTHER_GROUP 3000000003U

static void lists_of_rights_are_parsed_strictly(struct kunit *test)
{
	static const char *const bad[] = { "", "sel", "selfish", "self,", ",cpu", "none,cpu" };
	u32 rights;
	int i;

	KUNIT_EXPECT_TRUE(test, !papi_rights_parse("none", &rights) && !rights);
	KUNIT_EXPECT_EQ(test, papi_rights_parse("uncore,self", &rights), 0);
	KUNIT_EXPECT_EQ(test, rights, PAPI_RIGHT_SELF | PAPI_RIGHT_UNCORE);
	for (i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_EXPECT_EQ_MSG(test, papi_rights_parse(bad[i], &rights), -EINVAL, "%s",
				    bad[i]);
}

static void grants_to_a_user_and_all_groups_add_up(struct kunit *test)
{
	const struct papi_grantee user = { false, USER }, main = { true, MAIN_GROUP },
				  other = { true, OTHER_GROUP }, namesake = { true, USER };
	struct group_info *groups = kunit_kzalloc(test, struct_size(groups, gid, 1), GFP_KERNEL);
	struct cred cred = { .euid = KUIDT_INIT(USER), .egid = KGIDT_INIT(MAIN_GROUP) };
	u32 defaults = papi_default_rights();

	KUNIT_ASSERT_NOT_NULL(test, groups);
	groups->ngroups = 1;
	groups->gid[0] = KGIDT_INIT(OTHER_GROUP);
	cred.group_info = groups;

	KUNIT_EXPECT_EQ(test, papi_rights_grant(namesake, PAPI_ALL_RIGHTS), 0);
	KUNIT_EXPECT_EQ(test, papi_rights_of(&cred), defaults);
	KUNIT_EXPECT_FALSE(test, papi_grantee_includes(namesake, &cred));
	papi_rights_revoke(namesake, PAPI_ALL_RIGHTS);

	papi_rights_grant(user, PAPI_RIGHT_KERNEL);
	papi_rights_grant(main, PAPI_RIGHT_CPU);
	papi_rights_grant(other, PAPI_RIGHT_UNCORE | PAPI_RIGHT_KERNEL);
	KUNIT_EXPECT_EQ(test, papi_rights_of(&cred),
			defaults | (PAPI_ALL_RIGHTS & ~PAPI_RIGHT_SELF));
	KUNIT_EXPECT_TRUE(test, papi_grantee_includes(other, &cred));

	papi_rights_revoke(user, PAPI_ALL_RIGHTS);
	papi_rights_revoke(main, PAPI_ALL_RIGHTS);
	papi_rights_revoke(other, PAPI_RIGHT_UNCORE);
	KUNIT_EXPECT_EQ(test, papi_rights_of(&cred), defaults | PAPI_RIGHT_KERNEL);
	papi_rights_revoke(other, PAPI_RIGHT_KERNEL);
	KUNIT_EXPECT_EQ(test, papi_rights_of(&cred), defaults);
}

static void each_request_needs_its_own_rights(struct kunit *test)
{
	const struct papi_ioc_add user = { .flags = PAPI_ADD_USER };
	const struct papi_ioc_add both = { .flags = PAPI_ADD_USER | PAPI_ADD_KERNEL };

	KUNIT_EXPECT_EQ(test, papi_attr_rights(&user, PAPI_PMU_CORE, PAPI_SET_INHERIT),
			PAPI_RIGHT_SELF);
	KUNIT_EXPECT_EQ(test, papi_attr_rights(&both, PAPI_PMU_SOFTWARE, 0),
			PAPI_RIGHT_SELF | PAPI_RIGHT_KERNEL);
	KUNIT_EXPECT_EQ(test, papi_attr_rights(&both, PAPI_PMU_CORE, PAPI_SET_CPU_WIDE),
			PAPI_RIGHT_CPU | PAPI_RIGHT_KERNEL);
	KUNIT_EXPECT_EQ(test, papi_attr_rights(&both, PAPI_PMU_UNCORE, PAPI_SET_CPU_WIDE),
			PAPI_RIGHT_UNCORE);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(lists_of_rights_are_parsed_strictly),
	KUNIT_CASE(grants_to_a_user_and_all_groups_add_up),
	KUNIT_CASE(each_request_needs_its_own_rights),
	{},
};

static struct kunit_suite suite = { .name = "papi_rights", .test_cases = cases };
kunit_test_suite(suite);
