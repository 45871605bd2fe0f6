/*!
 * Parts are from @codemirror/legacy-modes.
 *
 * MIT License
 *
 * Copyright (C) 2018-2021 by Marijn Haverbeke <marijn@haverbeke.berlin> and others
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy
 * of this software and associated documentation files (the "Software"), to deal
 * in the Software without restriction, including without limitation the rights
 * to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
 * copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in
 * all copies or substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
 * IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
 * FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
 * AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
 * LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
 * OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN
 * THE SOFTWARE.
 *
 */
"use strict";(self.rspackChunkhnfalab=self.rspackChunkhnfalab||[]).push([[0],{16(e,r,a){var t=a(17),n=a.n(t),o=a(18),i=(a.n(o))()(n());i.push([e.id,`/* Colours and fonts are JupyterLab's variables, so that both themes work. */

.hnfalab-explorer {
  color: var(--jp-ui-font-color1);
  font: var(--jp-ui-font-size1) var(--jp-ui-font-family);
}

.hnfalab-explorer input {
  min-width: 0;
  accent-color: var(--jp-brand-color1);
}

.hnfalab-explorer img {
  max-width: 100%;
}

.hnfalab-explorer [role="alert"] {
  margin: 0;
  color: var(--jp-error-color1);
}

.hnfalab-controls {
  display: grid;
  grid-template: repeat(3, auto) / none;
  grid-auto-columns: minmax(0, 25em);
  grid-auto-flow: column;
  gap: 6px 24px;
  padding-top: 6px;
}

.hnfalab-controls label {
  display: flex;
  align-items: center;
  gap: 8px;
}

.hnfalab-slider:has(:disabled) {
  color: var(--jp-ui-font-color3);
}

.hnfalab-slider span {
  flex: 0 0 6.5em;
}

.hnfalab-slider input {
  flex: 1;
}

.hnfalab-slider output {
  flex: 0 0 4em;
  font-variant-numeric: tabular-nums;
}

.hnfalab-spec {
  display: flex;
  align-items: center;
  gap: 16px;
  margin: 10px 0;
}

.hnfalab-spec code {
  min-width: 18ch;
  font: bold var(--jp-ui-font-size2) var(--jp-code-font-family);
}

.hnfalab-spec button:disabled {
  visibility: hidden;
}

.hnfalab-workspace {
  overflow-y: auto;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);
}

.hnfalab-workspace :is(h2, h3) {
  margin: 0;
  font-size: var(--jp-ui-font-size0);
  font-weight: 600;
  letter-spacing: 1px;
  text-transform: uppercase;
}

.hnfalab-workspace h2 {
  padding: 8px 12px;
  border-bottom: var(--jp-border-width) solid var(--jp-border-color2);
}

.hnfalab-workspace h3 {
  padding: 14px 12px 4px;
  color: var(--jp-ui-font-color2);
}

.hnfalab-workspace p {
  margin: 12px;
  line-height: 1.5;
}

.hnfalab-workspace code {
  display: block;
  font: var(--jp-code-font-size) / 1.5 var(--jp-code-font-family);
}

.hnfalab-workspace button {
  display: block;
  width: 100%;
  padding: 4px 12px;
  border: none;
  background: none;
  color: inherit;
  font: inherit;
  text-align: left;
  overflow-wrap: anywhere;
  cursor: pointer;
}

.hnfalab-workspace button:hover {
  background: var(--jp-layout-color2);
}

.hnfalab-workspace button span {
  color: var(--jp-ui-font-color2);
}
`,""]),a.d(r,{},{A:i})},18(e){e.exports=function(e){var r=[];return r.toString=function(){return this.map(function(r){var a="",t=void 0!==r[5];return r[4]&&(a+="@supports (".concat(r[4],") {")),r[2]&&(a+="@media ".concat(r[2]," {")),t&&(a+="@layer".concat(r[5].length>0?" ".concat(r[5]):""," {")),a+=e(r),t&&(a+="}"),r[2]&&(a+="}"),r[4]&&(a+="}"),a}).join("")},r.i=function(e,a,t,n,o){"string"==typeof e&&(e=[[null,e,void 0]]);var i={};if(t)for(var l=0;l<this.length;l++){var c=this[l][0];null!=c&&(i[c]=!0)}for(var s=0;s<e.length;s++){var p=[].concat(e[s]);t&&i[p[0]]||(void 0!==o&&(void 0===p[5]||(p[1]="@layer".concat(p[5].length>0?" ".concat(p[5]):""," {").concat(p[1],"}")),p[5]=o),a&&(p[2]&&(p[1]="@media ".concat(p[2]," {").concat(p[1],"}")),p[2]=a),n&&(p[4]?(p[1]="@supports (".concat(p[4],") {").concat(p[1],"}"),p[4]=n):p[4]="".concat(n)),r.push(p))}},r}},17(e){e.exports=function(e){return e[1]}},9(e,r,a){a.r(r);var t=a(10),n=a.n(t),o=a(11),i=a.n(o),l=a(12),c=a.n(l),s=a(13),p=a.n(s),u=a(14),f=a.n(u),d=a(15),h=a.n(d),v=a(16),b={};b.styleTagTransform=h(),b.setAttributes=p(),b.insert=c().bind(null,"head"),b.domAPI=i(),b.insertStyleElement=f(),n()(v.A,b);let m=v.A&&v.A.locals?v.A.locals:void 0;a.d(r,{},{default:m})},10(e){var r=[];function a(e){for(var a=-1,t=0;t<r.length;t++)if(r[t].identifier===e){a=t;break}return a}function t(e,t){for(var n={},o=[],i=0;i<e.length;i++){var l=e[i],c=t.base?l[0]+t.base:l[0],s=n[c]||0,p="".concat(c," ").concat(s);n[c]=s+1;var u=a(p),f={css:l[1],media:l[2],sourceMap:l[3],supports:l[4],layer:l[5]};if(-1!==u)r[u].references++,r[u].updater(f);else{var d=function(e,r){var a=r.domAPI(r);return a.update(e),function(r){r?(r.css!==e.css||r.media!==e.media||r.sourceMap!==e.sourceMap||r.supports!==e.supports||r.layer!==e.layer)&&a.update(e=r):a.remove()}}(f,t);t.byIndex=i,r.splice(i,0,{identifier:p,updater:d,references:1})}o.push(p)}return o}e.exports=function(e,n){var o=t(e=e||[],n=n||{});return function(e){e=e||[];for(var i=0;i<o.length;i++){var l=a(o[i]);r[l].references--}for(var c=t(e,n),s=0;s<o.length;s++){var p=a(o[s]);0===r[p].references&&(r[p].updater(),r.splice(p,1))}o=c}}},12(e){var r={};e.exports=function(e,a){var t=function(e){if(void 0===r[e]){var a=document.querySelector(e);if(window.HTMLIFrameElement&&a instanceof window.HTMLIFrameElement)try{a=a.contentDocument.head}catch(e){a=null}r[e]=a}return r[e]}(e);if(!t)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");t.appendChild(a)}},14(e){e.exports=function(e){var r=document.createElement("style");return e.setAttributes(r,e.attributes),e.insert(r,e.options),r}},13(e,r,a){e.exports=function(e){var r=a.nc;r&&e.setAttribute("nonce",r)}},11(e){e.exports=function(e){if("u"<typeof document)return{update:function(){},remove:function(){}};var r=e.insertStyleElement(e);return{update:function(a){var t,n,o;t="",a.supports&&(t+="@supports (".concat(a.supports,") {")),a.media&&(t+="@media ".concat(a.media," {")),(n=void 0!==a.layer)&&(t+="@layer".concat(a.layer.length>0?" ".concat(a.layer):""," {")),t+=a.css,n&&(t+="}"),a.media&&(t+="}"),a.supports&&(t+="}"),(o=a.sourceMap)&&"u">typeof btoa&&(t+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(o))))," */")),e.styleTagTransform(t,r,e.options)},remove:function(){var e;null===(e=r).parentNode||e.parentNode.removeChild(e)}}}},15(e){e.exports=function(e,r){if(r.styleSheet)r.styleSheet.cssText=e;else{for(;r.firstChild;)r.removeChild(r.firstChild);r.appendChild(document.createTextNode(e))}}}}]);