import type { SessionProfile } from "../../model/session.ts";

export const firstmateSessions = {} as SessionProfile;
