// The members who have worked this set in this browser, and their stored work. It mirrors member_registry.py.
//
// Keys in localStorage, below `xclass/<set id>/`:
//   members              the list of members
//   work/<id>/<group>    the state of each input of one part
//   work/<id>/submission the answers and the time of the latest hand-in
//   work/<id>/clock      the state of a mock exam's clock
// Version 1 used `xclass/<code>/name` and `xclass/<code>/<group>`, which are read but never changed.

const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const DUE_DATE_FLAG = 4;
const unsavedItems = new Map();

function readItem(key) {
  try {
    return JSON.parse(unsavedItems.get(key) ?? localStorage.getItem(key));
  } catch {
    return null; // Storage is blocked, which the next write reports, or the item is not JSON.
  }
}

function writeItem(key, value) {
  unsavedItems.set(key, JSON.stringify(value));
  try {
    for (const [unsavedKey, json] of unsavedItems) {
      localStorage.setItem(unsavedKey, json);
      unsavedItems.delete(unsavedKey);
    }
  } catch {
    // Storage is blocked or full. The items stay in memory, and the next write retries them.
  }
  document.getElementById("unsaved").hidden = unsavedItems.size === 0;
}

const membersKey = `xclass/${settings.set_id}/members`;
const getWorkKey = (member, item) => `xclass/${settings.set_id}/work/${member.id}/${item}`;
const readWork = (member, item) => readItem(getWorkKey(member, item));
const writeWork = (member, item, value) => writeItem(getWorkKey(member, item), value);
const readMembers = () => readItem(membersKey) ?? [];

// The same key as names.normalize_member_name.
function normalizeMemberName(name) {
  const text = cleanName(name)
    .replace(/[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]/g, "")
    .replace(/[`\u00b4\u02b9\u02bb\u02bc\u2018\u2019\u201b\u2032\uff07]/g, "'")
    .replace(/[\u2010-\u2015\u2212\ufe58\ufe63\uff0d]/g, "-");
  return collapseWhitespace(text.toLowerCase().toUpperCase().toLowerCase().normalize("NFKC"));
}

const isSameName = (name, otherName) => normalizeMemberName(name) === normalizeMemberName(otherName);
const getParts = (variantName) => getExercises(variantName).flatMap((exercise) => queryAll(".part", exercise));
const getGroups = (variantName) => getParts(variantName).map((part) => part.dataset.group);
const getWorkItems = (member) => [...getGroups(member.variantName), "submission", "clock"];
const isAnswered = (inputStates) => Boolean(inputStates?.some(Boolean));
const hasAnswers = (member) => getGroups(member.variantName).some((group) => isAnswered(readWork(member, group)));

// A member with `renamedTo` is a backup, taken when the name was corrected.
const getActiveMembers = () => readMembers().filter((member) => !member.renamedTo);
const findMember = (name) => getActiveMembers().find((member) => isSameName(member.name, name));
const findBackup = (name) =>
  readMembers().findLast((member) => member.renamedTo && isSameName(member.name, name) && hasAnswers(member));
const getMember = (id) => readMembers().find((member) => member.id === id);

function createMember(name, variantName = name) {
  const id = crypto.getRandomValues(new Uint8Array(16)).reduce((hex, byte) => hex + byte.toString(16).padStart(2, "0"), "");
  return { id, name, variantName, previousNames: [] };
}

// An active `member` replaces any other active member of that name, whom the caller has found to have no answers.
function saveMember(member) {
  const isReplaced = (other) =>
    other.id === member.id || (!member.renamedTo && !other.renamedTo && isSameName(other.name, member.name));
  writeItem(membersKey, [...readMembers().filter((other) => !isReplaced(other)), member]);
  return member;
}

// Keeps the answers and the numbers. A backup stays under the old name, in case the work was someone else's.
function renameMember(member, name) {
  if (isSameName(member.name, name)) return saveMember({ ...member, name });
  const namesake = findMember(name);
  if (namesake && hasAnswers(namesake)) {
    throw new Error(`${namesake.name} already has answers here. To open them, choose “I am someone else”. If you share that name, add an initial.`);
  }
  const backup = { ...member, id: createMember(name).id, renamedTo: member.id };
  for (const item of getWorkItems(member)) writeWork(backup, item, readWork(member, item));
  saveMember(backup);
  return saveMember({ ...member, name, previousNames: [...member.previousNames, member.name] });
}

function restoreBackup(backup) {
  const renamed = getMember(backup.renamedTo);
  if (renamed) saveMember({ ...renamed, previousNames: renamed.previousNames.slice(backup.previousNames.length + 1) });
  return saveMember({ ...backup, renamedTo: undefined });
}

// The digits of a version-1 code without its due date and check digits.
function stripDueDate(code) {
  const digits = code.replaceAll("-", "");
  const flags = ALPHABET.indexOf(digits[1]);
  return [digits[0], flags & ~DUE_DATE_FLAG, digits.slice(2, 5), digits.slice(flags & DUE_DATE_FLAG ? 8 : 5, -2)].join();
}

// The codes of this set, with any due date, under which version 1 stored work. The latest due date comes first.
function getLegacyCodes() {
  let keys = [];
  try {
    keys = Object.keys(localStorage);
  } catch {
    // Storage is blocked, so it holds no work.
  }
  const codes = new Set(keys.map((key) => key.match(/^xclass\/([^/]+)\/(?!members$)[^/]+$/)?.[1]).filter(Boolean));
  return [...codes].filter((code) => stripDueDate(code) === stripDueDate(settings.set_id)).sort().reverse();
}

const readLegacyName = (code) => cleanName(readItem(`xclass/${code}/name`) ?? "");
const readLegacyPart = (code, group) => readItem(`xclass/${code}/${group}`);

// The version-1 work that can belong to `name`, or undefined. It `isCertain` if it was stored under that name.
// Version 1 kept only the last name typed, so work with no name, or on another name's numbers, needs confirmation.
function findLegacyWork(name) {
  const claimants = readMembers().filter((member) => member.legacyCodes);
  const hasUnclaimedAnswers = (code, variantName, ownerNames) => {
    const claimantNames = claimants.filter((member) => member.legacyCodes.includes(code)).map((member) => member.variantName);
    const excludedGroups = [...ownerNames, ...claimantNames].flatMap(getGroups);
    return getGroups(variantName).some((group) => !excludedGroups.includes(group) && isAnswered(readLegacyPart(code, group)));
  };
  const codes = getLegacyCodes();
  const ownCodes = codes.filter(
    (code) => isSameName(readLegacyName(code), name) && hasUnclaimedAnswers(code, readLegacyName(code), []),
  );
  if (ownCodes.length) return { codes: ownCodes, variantName: readLegacyName(ownCodes[0]), isCertain: true };
  const otherCodes = codes.filter((code) => hasUnclaimedAnswers(code, name, [readLegacyName(code)].filter(Boolean)));
  return otherCodes.length ? { codes: otherCodes, variantName: name, isCertain: false } : undefined;
}

function importLegacyWork(name, { codes, variantName }) {
  const member = { ...createMember(name, variantName), legacyCodes: codes };
  for (const group of getGroups(variantName)) {
    writeWork(member, group, codes.map((code) => readLegacyPart(code, group)).find(isAnswered) ?? null);
  }
  return saveMember(member);
}

function getKnownNames() {
  const legacyNames = getLegacyCodes().map(readLegacyName).filter((name) => name && findLegacyWork(name)?.isCertain);
  const names = [...getActiveMembers().map((member) => member.name), ...legacyNames];
  return names.filter((name, index) => names.findIndex((other) => isSameName(other, name)) === index).sort();
}
