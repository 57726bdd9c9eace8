declare module "*.plugin.js" {
  const text: string;
  export default text;
}
