--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: _sqlx_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);


--
-- Name: accounts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.accounts (
    id bigint NOT NULL,
    name text NOT NULL,
    password_hash text NOT NULL,
    full_name text NOT NULL,
    location text NOT NULL,
    email text NOT NULL,
    created_at_ms bigint NOT NULL,
    last_address text DEFAULT ''::text NOT NULL,
    last_machine text DEFAULT ''::text NOT NULL,
    last_login_ms bigint DEFAULT 0 NOT NULL
);


--
-- Name: admin_log; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.admin_log (
    id bigint NOT NULL,
    at_ms bigint NOT NULL,
    author text NOT NULL,
    command text NOT NULL,
    refusal text NOT NULL
);


--
-- Name: bans; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.bans (
    id bigint NOT NULL,
    account text NOT NULL,
    address text NOT NULL,
    machine text NOT NULL,
    author text NOT NULL,
    reason text NOT NULL,
    at_ms bigint NOT NULL,
    until_ms bigint
);


--
-- Name: characters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.characters (
    id bigint NOT NULL,
    account_id bigint NOT NULL,
    name text NOT NULL,
    class bigint NOT NULL,
    gender bigint NOT NULL,
    hair_style bigint NOT NULL,
    hair_color bigint NOT NULL,
    skin bigint NOT NULL,
    level bigint DEFAULT 0 NOT NULL,
    experience bigint DEFAULT 0 NOT NULL,
    stat_points bigint DEFAULT 0 NOT NULL,
    skill_points bigint DEFAULT 0 NOT NULL,
    strength bigint DEFAULT 0 NOT NULL,
    intelligence bigint DEFAULT 0 NOT NULL,
    wisdom bigint DEFAULT 0 NOT NULL,
    agility bigint DEFAULT 0 NOT NULL,
    constitution bigint DEFAULT 0 NOT NULL,
    charisma bigint DEFAULT 0 NOT NULL,
    map_id bigint DEFAULT 0 NOT NULL,
    x bigint DEFAULT 0 NOT NULL,
    y bigint DEFAULT 0 NOT NULL,
    direction bigint DEFAULT 0 NOT NULL,
    sitting bigint DEFAULT 0 NOT NULL,
    hp bigint DEFAULT 0 NOT NULL,
    tp bigint DEFAULT 0 NOT NULL,
    bank_gold bigint DEFAULT 0 NOT NULL,
    locker_upgrades bigint DEFAULT 0 NOT NULL,
    admin bigint DEFAULT 0 NOT NULL,
    karma bigint DEFAULT 1000 NOT NULL,
    title text DEFAULT ''::text NOT NULL,
    home text DEFAULT ''::text NOT NULL,
    hidden bigint DEFAULT 0 NOT NULL,
    frozen bigint DEFAULT 0 NOT NULL,
    muted_until_ms bigint DEFAULT 0 NOT NULL,
    played_minutes bigint DEFAULT 0 NOT NULL,
    CONSTRAINT characters_bank_gold_check CHECK ((bank_gold >= 0))
);


--
-- Name: chest_items; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.chest_items (
    map_id bigint NOT NULL,
    x bigint NOT NULL,
    y bigint NOT NULL,
    item_id bigint NOT NULL,
    amount bigint NOT NULL,
    CONSTRAINT chest_items_amount_check CHECK ((amount > 0))
);


--
-- Name: chest_timers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.chest_timers (
    map_id bigint NOT NULL,
    x bigint NOT NULL,
    y bigint NOT NULL,
    slot bigint NOT NULL,
    minutes bigint NOT NULL,
    item_id bigint NOT NULL,
    taken_at_ms bigint NOT NULL
);


--
-- Name: counters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.counters (
    name text NOT NULL,
    value bigint NOT NULL
);


--
-- Name: drops; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.drops (
    batch bigint NOT NULL,
    entry bigint NOT NULL,
    at_ms bigint NOT NULL,
    map_id bigint NOT NULL,
    npc_id bigint NOT NULL,
    character_id bigint NOT NULL,
    character_name text NOT NULL,
    item_id bigint NOT NULL,
    amount bigint NOT NULL
);


--
-- Name: edit_files; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.edit_files (
    edit_id bigint NOT NULL,
    name text NOT NULL,
    old_text text,
    new_text text
);


--
-- Name: edits; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.edits (
    id bigint NOT NULL,
    at_ms bigint NOT NULL,
    origin text NOT NULL,
    summary text NOT NULL,
    can_undo bigint NOT NULL
);


--
-- Name: equipment; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.equipment (
    character_id bigint NOT NULL,
    slot bigint NOT NULL,
    item_id bigint NOT NULL,
    CONSTRAINT equipment_slot_check CHECK (((slot >= 0) AND (slot <= 14)))
);


--
-- Name: ground_items; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ground_items (
    map_id bigint NOT NULL,
    serial bigint NOT NULL,
    item_id bigint NOT NULL,
    amount bigint NOT NULL,
    x bigint NOT NULL,
    y bigint NOT NULL,
    owner_id bigint NOT NULL,
    protected_until_ms bigint NOT NULL,
    dropped_at_ms bigint NOT NULL,
    CONSTRAINT ground_items_amount_check CHECK ((amount > 0))
);


--
-- Name: ground_serials; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ground_serials (
    map_id bigint NOT NULL,
    last_serial bigint NOT NULL
);


--
-- Name: guild_members; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.guild_members (
    character_id bigint NOT NULL,
    tag text NOT NULL,
    rank bigint NOT NULL
);


--
-- Name: guilds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.guilds (
    tag text NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    ranks text NOT NULL,
    bank bigint NOT NULL,
    created_at_ms bigint NOT NULL,
    CONSTRAINT guilds_bank_check CHECK ((bank >= 0))
);


--
-- Name: inventory; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.inventory (
    character_id bigint NOT NULL,
    item_id bigint NOT NULL,
    amount bigint NOT NULL,
    CONSTRAINT inventory_amount_check CHECK ((amount > 0))
);


--
-- Name: kills; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.kills (
    batch bigint NOT NULL,
    entry bigint NOT NULL,
    at_ms bigint NOT NULL,
    map_id bigint NOT NULL,
    npc_id bigint NOT NULL,
    character_id bigint NOT NULL,
    character_name text NOT NULL,
    experience bigint NOT NULL
);


--
-- Name: lockers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.lockers (
    character_id bigint NOT NULL,
    item_id bigint NOT NULL,
    amount bigint NOT NULL,
    CONSTRAINT lockers_amount_check CHECK ((amount > 0))
);


--
-- Name: marriages; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.marriages (
    character_id bigint NOT NULL,
    fiance text NOT NULL,
    partner text NOT NULL
);


--
-- Name: odds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.odds (
    npc_id bigint NOT NULL,
    fingerprint bigint NOT NULL,
    since_ms bigint NOT NULL
);


--
-- Name: posts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.posts (
    board bigint NOT NULL,
    number bigint NOT NULL,
    author text NOT NULL,
    subject text NOT NULL,
    body text NOT NULL,
    at_ms bigint NOT NULL
);


--
-- Name: quests; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.quests (
    character_id bigint NOT NULL,
    quest_id bigint NOT NULL,
    state text NOT NULL,
    is_finished bigint NOT NULL,
    tallies text NOT NULL,
    done_today bigint NOT NULL,
    done_at_ms bigint NOT NULL
);


--
-- Name: respawns; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.respawns (
    map_id bigint NOT NULL,
    slot bigint NOT NULL,
    npc_id bigint NOT NULL,
    at_ms bigint NOT NULL
);


--
-- Name: spells; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.spells (
    character_id bigint NOT NULL,
    spell_id bigint NOT NULL,
    level bigint NOT NULL
);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public._sqlx_migrations (version, description, installed_on, success, checksum, execution_time) FROM stdin;
1	world	2026-12-31 05:48:51.819147+00	t	\\xc28b2843cb7729f3cc2d3147df9e598705aaecd6208dedd96c5a8a21feec1d4fd5bf4b8d4d4d3d3d6f5084221414f73b	42796093
\.


--
-- Data for Name: accounts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.accounts (id, name, password_hash, full_name, location, email, created_at_ms, last_address, last_machine, last_login_ms) FROM stdin;
2	deebot	$argon2id$v=19$m=19456,t=2,p=1$pYHsIWNyCvnZuNy7tLlSZw$r9T2Vbstq1V+rOS7qSMP6RQnFCkpxAjaHQCPgmRiPv8	Simulated client	Test	bot@example.invalid	1798696132040	127.0.0.1	123456789	1798696132109
1	annbot	$argon2id$v=19$m=19456,t=2,p=1$hJ668GFIDBiXOszFk/laTQ$NRkkoHPVaD8G15jT6jDn/9GK9jzcdyTQoMTe1763UZs	Simulated client	Test	bot@example.invalid	1798696131947	127.0.0.1	123456789	1798696133256
3	bobot	$argon2id$v=19$m=19456,t=2,p=1$JVAarRrO2GTyTL/2GBvoBg$M3GL/rjF9ycf8BIY32lES11Z9ICvMetkFnHnVYGL4j8	Simulated client	Test	bot@example.invalid	1798696133269	127.0.0.1	123456789	1798696133409
4	cybot	$argon2id$v=19$m=19456,t=2,p=1$QmKCGVOruZKCKtwnWTKTiA$SBtkP7kAmOoZuVyB4XKsUrpfDogOLmy/VIlM21A6YOM	Simulated client	Test	bot@example.invalid	1798696133510	127.0.0.1	123456789	1798696133718
\.


--
-- Data for Name: admin_log; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.admin_log (id, at_ms, author, command, refusal) FROM stdin;
1	1798696133191	command line	admin ann 5	
2	1798696135677	ann	set title bo Café owner	
3	1798696135838	ann	mute cy 520w	
4	1798696135998	ann	freeze cy	
5	1798696136162	ann	ban dee gold selling	
6	1798696192373	ann	hide	
\.


--
-- Data for Name: bans; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.bans (id, account, address, machine, author, reason, at_ms, until_ms) FROM stdin;
1	deebot			ann	gold selling	1798696136162	\N
\.


--
-- Data for Name: characters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.characters (id, account_id, name, class, gender, hair_style, hair_color, skin, level, experience, stat_points, skill_points, strength, intelligence, wisdom, agility, constitution, charisma, map_id, x, y, direction, sitting, hp, tp, bank_gold, locker_upgrades, admin, karma, title, home, hidden, frozen, muted_until_ms, played_minutes) FROM stdin;
4	4	cy	1	1	13	7	1	0	0	0	0	0	0	0	0	0	0	1	7	3	3	1	20	10	0	0	0	1000			0	1	2113192135838	1
3	3	bo	1	1	3	4	3	1	150	2	3	1	0	0	0	0	0	1	4	4	1	0	20	10	1234	1	0	1000	Café owner	port	0	0	0	1
1	1	ann	1	1	17	1	3	0	0	0	0	0	0	0	0	0	0	2	1	1	3	0	20	10	0	0	5	1000			1	0	0	1
2	2	dee	1	1	15	6	2	0	0	0	0	0	0	0	0	0	0	1	4	2	0	0	20	10	0	0	0	1000			0	0	0	0
\.


--
-- Data for Name: chest_items; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.chest_items (map_id, x, y, item_id, amount) FROM stdin;
1	3	4	2	1
\.


--
-- Data for Name: chest_timers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.chest_timers (map_id, x, y, slot, minutes, item_id, taken_at_ms) FROM stdin;
1	3	4	0	600	0	1798696146706
\.


--
-- Data for Name: counters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.counters (name, value) FROM stdin;
start	1
batch	64
account	4
character	4
ban	1
\.


--
-- Data for Name: drops; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.drops (batch, entry, at_ms, map_id, npc_id, character_id, character_name, item_id, amount) FROM stdin;
31	3	1798696138889	1	1	3	bo	2	2
\.


--
-- Data for Name: edit_files; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.edit_files (edit_id, name, old_text, new_text) FROM stdin;
1	data/npcs.toml	[[npc]]\nid = 1\nname = "Rat"\ntype = "passive"\nhp = 1\nexperience = 150\ntalk = ["Squeak."]\ntalk_chance = "10%"\ndrops = [{ item = "Fang", amount = 2, chance = "100%" }] # Always.\n\n[[npc]]\nid = 2\nname = "Hound"\ntype = "aggressive"\nhp = 40\nmin_damage = 1\nmax_damage = 3\nbrain = "hunter"\nsight = 8\nleash = 20\nallies = ["Hound"]\nhelp_distance = 6\nhelp_call = "Get them!"\ndrops = [{ item = "Gold", amount = [5, 20], rate = 32000 }]\ndrop_tables = ["Potions"]\n\n[[npc]]\nid = 3\nname = "Queen"\ntype = "aggressive"\nhp = 300\nmin_damage = 1\nmax_damage = 2\nbrain = "tactical"\narchetype = "skirmisher"\nchildren = ["Drone"]\n\n[[npc.phases]]\nbelow = "50%"\nsay = "Now you burn!"\narchetype = "caster"\n\n[[npc]]\nid = 4\nname = "Drone"\ntype = "passive"\nhp = 5\n\n[[archetype]]\nname = "skirmisher"\npreferred_distance = 3\ncomfort_distance = 2\nflee_below = "25%"\nabilities = [\n  { spell = "Spark", range = 4, cooldown_ms = 5000, windup_ms = 600 },\n  { name = "Sling", range = 4, cooldown_ms = 1250 },\n]\n\n[[drop_table]]\nname = "Potions"\nmaps = [3]\ndrops = [{ item = "Potion", chance = "1/20" }]\n	[[npc]]\nid = 1\nname = "Rat"\ntype = "passive"\nhp = 1\nexperience = 150\ntalk = ["Squeak."]\ntalk_chance = "10%"\ndrops = [{ item = "Fang", amount = 2, chance = "100%" }] # Always.\n\n[[npc]]\nid = 2\nname = "Hound"\ntype = "aggressive"\nhp = 45\nmin_damage = 1\nmax_damage = 3\nbrain = "hunter"\nsight = 8\nleash = 20\nallies = ["Hound"]\nhelp_distance = 6\nhelp_call = "Get them!"\ndrops = [{ item = "Gold", amount = [5, 20], rate = 32000 }]\ndrop_tables = ["Potions"]\n\n[[npc]]\nid = 3\nname = "Queen"\ntype = "aggressive"\nhp = 300\nmin_damage = 1\nmax_damage = 2\nbrain = "tactical"\narchetype = "skirmisher"\nchildren = ["Drone"]\n\n[[npc.phases]]\nbelow = "50%"\nsay = "Now you burn!"\narchetype = "caster"\n\n[[npc]]\nid = 4\nname = "Drone"\ntype = "passive"\nhp = 5\n\n[[archetype]]\nname = "skirmisher"\npreferred_distance = 3\ncomfort_distance = 2\nflee_below = "25%"\nabilities = [\n  { spell = "Spark", range = 4, cooldown_ms = 5000, windup_ms = 600 },\n  { name = "Sling", range = 4, cooldown_ms = 1250 },\n]\n\n[[drop_table]]\nname = "Potions"\nmaps = [3]\ndrops = [{ item = "Potion", chance = "1/20" }]\n
\.


--
-- Data for Name: edits; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.edits (id, at_ms, origin, summary, can_undo) FROM stdin;
1	1798696131937	the admin page	Hound (NPC 2): hp 40 -> 45	1
\.


--
-- Data for Name: equipment; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.equipment (character_id, slot, item_id) FROM stdin;
1	4	9
2	4	9
3	4	9
4	4	9
3	8	5
\.


--
-- Data for Name: ground_items; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ground_items (map_id, serial, item_id, amount, x, y, owner_id, protected_until_ms, dropped_at_ms) FROM stdin;
1	2	1	21	4	4	3	1798696152189	1798696147189
\.


--
-- Data for Name: ground_serials; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ground_serials (map_id, last_serial) FROM stdin;
1	2
\.


--
-- Data for Name: guild_members; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.guild_members (character_id, tag, rank) FROM stdin;
1	OWL	0
3	OWL	9
\.


--
-- Data for Name: guilds; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.guilds (tag, name, description, ranks, bank, created_at_ms) FROM stdin;
OWL	night owls	We hoot.	Leader\nRecruiter\n\n\n\n\n\n\nNew Member	50	1798696148640
\.


--
-- Data for Name: inventory; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.inventory (character_id, item_id, amount) FROM stdin;
1	10	3
2	1	5000
2	10	3
4	1	5000
4	10	3
3	10	1
3	2	1
1	1	4400
3	1	1982
3	3	1
1	3	1
\.


--
-- Data for Name: kills; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.kills (batch, entry, at_ms, map_id, npc_id, character_id, character_name, experience) FROM stdin;
31	3	1798696138889	1	1	3	bo	150
\.


--
-- Data for Name: lockers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.lockers (character_id, item_id, amount) FROM stdin;
3	10	2
\.


--
-- Data for Name: marriages; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.marriages (character_id, fiance, partner) FROM stdin;
3		ann
1		bo
\.


--
-- Data for Name: odds; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.odds (npc_id, fingerprint, since_ms) FROM stdin;
1	-1725282583951977436	1798696131867
2	4748323350293504895	1798696131867
3	-4342905101157892515	1798696131867
4	-4342905101157892515	1798696131867
\.


--
-- Data for Name: posts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.posts (board, number, author, subject, body, at_ms) FROM stdin;
1	1798696148152	bo	Café	It's open; "come in" \\o/	1798696148152
\.


--
-- Data for Name: quests; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.quests (character_id, quest_id, state, is_finished, tallies, done_today, done_at_ms) FROM stdin;
3	3	done	1	{}	0	0
3	1	hunt	0	{"npc 1":1}	0	0
\.


--
-- Data for Name: respawns; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.respawns (map_id, slot, npc_id, at_ms) FROM stdin;
1	11	1	1798699738889
\.


--
-- Data for Name: spells; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.spells (character_id, spell_id, level) FROM stdin;
1	1	0
2	1	0
3	1	0
4	1	0
3	2	1
\.


--
-- Name: _sqlx_migrations _sqlx_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);


--
-- Name: accounts accounts_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_name_key UNIQUE (name);


--
-- Name: accounts accounts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);


--
-- Name: admin_log admin_log_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.admin_log
    ADD CONSTRAINT admin_log_pkey PRIMARY KEY (id);


--
-- Name: bans bans_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bans
    ADD CONSTRAINT bans_pkey PRIMARY KEY (id);


--
-- Name: characters characters_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.characters
    ADD CONSTRAINT characters_name_key UNIQUE (name);


--
-- Name: characters characters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.characters
    ADD CONSTRAINT characters_pkey PRIMARY KEY (id);


--
-- Name: chest_items chest_items_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.chest_items
    ADD CONSTRAINT chest_items_pkey PRIMARY KEY (map_id, x, y, item_id);


--
-- Name: chest_timers chest_timers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.chest_timers
    ADD CONSTRAINT chest_timers_pkey PRIMARY KEY (map_id, x, y, slot, minutes);


--
-- Name: counters counters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (name);


--
-- Name: drops drops_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.drops
    ADD CONSTRAINT drops_pkey PRIMARY KEY (batch, entry);


--
-- Name: edit_files edit_files_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.edit_files
    ADD CONSTRAINT edit_files_pkey PRIMARY KEY (edit_id, name);


--
-- Name: edits edits_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.edits
    ADD CONSTRAINT edits_pkey PRIMARY KEY (id);


--
-- Name: equipment equipment_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.equipment
    ADD CONSTRAINT equipment_pkey PRIMARY KEY (character_id, slot);


--
-- Name: ground_items ground_items_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ground_items
    ADD CONSTRAINT ground_items_pkey PRIMARY KEY (map_id, serial);


--
-- Name: ground_serials ground_serials_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ground_serials
    ADD CONSTRAINT ground_serials_pkey PRIMARY KEY (map_id);


--
-- Name: guild_members guild_members_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.guild_members
    ADD CONSTRAINT guild_members_pkey PRIMARY KEY (character_id);


--
-- Name: guilds guilds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.guilds
    ADD CONSTRAINT guilds_pkey PRIMARY KEY (tag);


--
-- Name: inventory inventory_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inventory
    ADD CONSTRAINT inventory_pkey PRIMARY KEY (character_id, item_id);


--
-- Name: kills kills_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.kills
    ADD CONSTRAINT kills_pkey PRIMARY KEY (batch, entry);


--
-- Name: lockers lockers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.lockers
    ADD CONSTRAINT lockers_pkey PRIMARY KEY (character_id, item_id);


--
-- Name: marriages marriages_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.marriages
    ADD CONSTRAINT marriages_pkey PRIMARY KEY (character_id);


--
-- Name: odds odds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.odds
    ADD CONSTRAINT odds_pkey PRIMARY KEY (npc_id);


--
-- Name: posts posts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_pkey PRIMARY KEY (board, number);


--
-- Name: quests quests_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.quests
    ADD CONSTRAINT quests_pkey PRIMARY KEY (character_id, quest_id);


--
-- Name: respawns respawns_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.respawns
    ADD CONSTRAINT respawns_pkey PRIMARY KEY (map_id, slot);


--
-- Name: spells spells_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.spells
    ADD CONSTRAINT spells_pkey PRIMARY KEY (character_id, spell_id);


--
-- Name: bans_by_account; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bans_by_account ON public.bans USING btree (account);


--
-- Name: bans_by_address; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bans_by_address ON public.bans USING btree (address);


--
-- Name: bans_by_machine; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bans_by_machine ON public.bans USING btree (machine);


--
-- Name: characters_by_account; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX characters_by_account ON public.characters USING btree (account_id);


--
-- Name: guild_members_by_tag; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX guild_members_by_tag ON public.guild_members USING btree (tag);


--
-- Name: characters characters_account_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.characters
    ADD CONSTRAINT characters_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);


--
-- Name: edit_files edit_files_edit_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.edit_files
    ADD CONSTRAINT edit_files_edit_id_fkey FOREIGN KEY (edit_id) REFERENCES public.edits(id) ON DELETE CASCADE;


--
-- Name: equipment equipment_character_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.equipment
    ADD CONSTRAINT equipment_character_id_fkey FOREIGN KEY (character_id) REFERENCES public.characters(id) ON DELETE CASCADE;


--
-- Name: guild_members guild_members_character_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.guild_members
    ADD CONSTRAINT guild_members_character_id_fkey FOREIGN KEY (character_id) REFERENCES public.characters(id) ON DELETE CASCADE;


--
-- Name: guild_members guild_members_tag_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.guild_members
    ADD CONSTRAINT guild_members_tag_fkey FOREIGN KEY (tag) REFERENCES public.guilds(tag) ON DELETE CASCADE;


--
-- Name: inventory inventory_character_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inventory
    ADD CONSTRAINT inventory_character_id_fkey FOREIGN KEY (character_id) REFERENCES public.characters(id) ON DELETE CASCADE;


--
-- Name: lockers lockers_character_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.lockers
    ADD CONSTRAINT lockers_character_id_fkey FOREIGN KEY (character_id) REFERENCES public.characters(id) ON DELETE CASCADE;


--
-- Name: marriages marriages_character_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.marriages
    ADD CONSTRAINT marriages_character_id_fkey FOREIGN KEY (character_id) REFERENCES public.characters(id) ON DELETE CASCADE;


--
-- Name: quests quests_character_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.quests
    ADD CONSTRAINT quests_character_id_fkey FOREIGN KEY (character_id) REFERENCES public.characters(id) ON DELETE CASCADE;


--
-- Name: spells spells_character_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.spells
    ADD CONSTRAINT spells_character_id_fkey FOREIGN KEY (character_id) REFERENCES public.characters(id) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--


