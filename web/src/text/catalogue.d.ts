declare module "*.toml" {
  const entries: Record<string, { en: string; zh: string; en_one?: string }>;
  export default entries;
}
