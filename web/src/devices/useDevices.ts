import { $api, type Schemas } from "../api/client";
import { useConfined } from "../organisation/useConfined";

export type Device = Schemas["DeviceView"];

export const useDevices = () => $api.useQuery("get", "/api/devices", {}, { staleTime: 10_000 });

/** Whether this is the screen of the computer that runs Deskhand, where it can open windows. */
export function useAtTheHub() {
  const confined = useConfined();
  return useDevices().data?.you === null && !confined;
}

export const useOnAPhone = () => useDevices().data?.you?.kind === "phone";
